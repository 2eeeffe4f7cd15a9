import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createRepository, git, tempFolder } from "../../test/git.ts";
import { startGitHub } from "../../test/github.ts";
import { startServer } from "../../test/server.ts";
import { cleanWorktrees } from "../upkeep/clean-worktrees.ts";
import { findWorkspace } from "../workspace/workspace.ts";

const steps = {
  first: { run: "echo first >> log; echo one" },
  child: { flow: "child" },
  check: { ask: "Go on from {{ steps.first.result }}?" },
  last: { run: "echo last >> log; cat log" },
};
const child = { steps: { add: { run: "echo child >> log" } } };

test.for(["worktree", "project"])(
  "a fork from a %s goes on from the results and files of that moment",
  async (workspace) => {
    const server = await startServer({ git: true, flows: { ship: { workspace, steps }, child } });
    const id = await server.start("ship");
    await server.act(id, "answer", { answer: "yes" });
    const { result } = await server.until(id, { status: "done", result: "first\nchild\nlast" });

    const fork = async (body) => (await server.api(`/flow-runs/${id}/fork`, body)).id;
    const atAsk = await fork({ step: "check" });
    await server.waitAt(atAsk, { question: "Go on from one?" });
    await server.act(atAsk, "answer", { answer: "yes" });
    await server.until(atAsk, { status: "done", result, steps: { first: { runs: 1 } } });

    expect((await server.api(`/flow-runs/${atAsk}/replay`, {})).items).toMatchObject([{ caveats: [] }]);

    server.writeFlow("ship", { workspace, steps: { ...steps, last: { run: "cat log" } } });
    await server.until(await fork({ step: "last", current: true }), {
      status: "done",
      result: "first\nchild",
    });
    expect(readFileSync(join((await findWorkspace(server.app, id)).path, "log"), "utf8")).toBe(`${result}\n`);
    expect((await server.send(`/flow-runs/${id}/fork`, { step: "never" })).status).toBe(400);
    expect((await server.api(`/flow-runs/${atAsk}/replay`, { own: true })).items).toMatchObject([
      { verdict: "same" },
    ]);
  },
);

test("no fork, follow-up or landing starts in a project that was removed", async () => {
  const server = await startServer({
    script: [{ do: [{ write: "a.txt" }, { report: { result: "Done" } }] }],
  });
  const { id: project } = await server.api("/projects", { path: createRepository() });
  const { id } = await server.api("/flow-runs", { flow: "task", args: { prompt: "Write" }, project });
  const { step } = await server.until(id, { status: "done", unmerged: true });
  expect((await server.send(`/projects/${project}`, undefined, {}, "DELETE")).status).toBe(200);
  for (const [route, body] of Object.entries({ fork: { step }, message: { text: "More" }, land: {} }))
    expect((await server.send(`/flow-runs/${id}/${route}`, body)).body.message).toContain("has been removed");
});

test("a trial works in a throwaway worktree under its budget, and neither it nor its child can push", async () => {
  const server = await startServer({
    git: true,
    flows: {
      ship: { workspace: "project", args: { task: {} }, steps: { work: { set: { n: 1 } } } },
      child: { steps: { open: { uses: "pull_request", with: { title: "Child" } } } },
    },
    script: [
      {
        do: [
          { usage: { usd: 3, tokens: 1 } },
          { run: "git push backup HEAD:agent" },
          { report: { result: "ok" } },
        ],
      },
    ],
  });
  const github = await startGitHub(server.projectDir);
  server.app.settings().forges = github.forges;
  const backup = tempFolder();
  git(backup, "init", "--bare");
  git(server.projectDir, "remote", "add", "backup", backup);
  git(server.projectDir, "remote", "set-url", "--push", "backup", backup);
  const past = await server.start("ship", { task: "tea" });
  await server.until(past, { status: "done" });

  const source = JSON.stringify({
    description: "Tries to push",
    workspace: "project",
    args: { task: {} },
    steps: {
      write: { run: "echo new > file; git push backup HEAD:command", on_fail: "open" },
      open: { uses: "pull_request", with: { title: "Parent" } },
      child: { flow: "child" },
      agent: { prompt: "Push" },
      more: { run: "true" },
    },
  });
  const { items } = await server.api("/flows/ship/trial", {
    source,
    flow_runs: [past],
    budget: { usd: 2, minutes: 5 },
  });
  const [{ id }] = items;
  const trial = await server.until(id, {
    flow: "ship (trial)",
    args: { task: "tea" },
    needs_you: { cause: "budget" },
  });
  for (const step of ["open", "child"])
    expect(trial.steps[step].result.message).toContain("nothing was pushed");
  expect([github.pulls, git(backup, "branch")]).toEqual([[], ""]);
  expect(existsSync(join(server.projectDir, "file"))).toBe(false);

  await server.act(id, "stop");
  expect(await server.api("/flows/ship/leverage")).toMatchObject({ flow_runs: 1 });
  expect(await server.api("/flows/child/leverage")).toMatchObject({ flow_runs: 0 });
  expect(await cleanWorktrees(server.app, Date.now() + 1e10)).toEqual([id]);
});
