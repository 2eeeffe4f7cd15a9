import { execFileSync } from "node:child_process";
import { rmSync } from "node:fs";
import { expect, test } from "vitest";
import { createStore, git } from "../../test/git.ts";
import { startServer } from "../../test/server.ts";
import { system } from "../engine/events.ts";
import { describeWorkspace } from "../workspace/describe-workspace.ts";
import { createDemo } from "./create-demo.ts";
import { startNight } from "./start-night.ts";

async function startDemo() {
  const server = await startServer();
  const project = await createDemo(server.app);
  const { id } = await server.api("/flow-runs", { flow: "demo", project: project.name });
  async function take(cause, action) {
    const { proposal } = await server.waitAt(id, { cause, proposal: { action } });
    await server.api(`/flow-runs/${id}/take`, { run_id: proposal.run_id });
    return proposal;
  }
  return { server, project, id, take };
}

test("taking each proposal leads through a question, a run limit and a proposed stop to passing tests", async () => {
  const { server, project, id, take } = await startDemo();
  expect(await take("question", "answer")).toMatchObject({ answer: "The first guest" });
  expect((await take("run_limit", "more_runs")).text).toContain("one test is left");
  await take("stop_proposed", "stop");
  await server.until(id, { status: "stopped", cost: { usd: 0 } });

  const failures = (await server.history(id, "run_ended")).filter((run) => run.outcome === "failed");
  expect(failures.map((run) => run.error.match(/(\d+) failed, of/)[1])).toEqual(["5", "3", "1"]);
  expect(await server.history(id, "warning")).toEqual([]);
  const { path } = await describeWorkspace(server.app, id);
  expect(execFileSync(process.execPath, ["test.js"], { cwd: path, encoding: "utf8" })).toBe(
    "All 10 tests pass\n",
  );
  expect(git(project.path, "status", "--porcelain")).toBe("");
});

test("a person's own answers change the code, and can carry the demo on to its end", async () => {
  const { server, project, id, take } = await startDemo();
  await server.act(id, "answer", { answer: "The last guest" });
  await take("run_limit", "more_runs");
  await server.waitAt(id, { cause: "stop_proposed" });
  await server.act(id, "answer", { answer: "Release it" });
  await server.until(id, { status: "done" });

  await expect.poll(() => git(project.path, "show", `needs-you/${id}:package.json`)).toContain("1.0.1");
  expect(git(project.path, "show", `needs-you/${id}:till.js`)).toContain("shares[guests - 1] +=");
});

test("the demo is made once, beside a project of the same name, and again if its folder has gone", async () => {
  const store = await createStore();
  await store.db.prisma.project.create({ data: { name: "demo", path: "/elsewhere" } });
  const [project, again] = await Promise.all([createDemo(store), createDemo(store)]);
  expect(project).toMatchObject({ ...again, name: "demo-2", demo: true });
  rmSync(project.path, { recursive: true });
  expect(await createDemo(store)).toEqual(project);
  expect(git(project.path, "rev-list", "--count", "HEAD")).toBe("1");
});

test("the small night goes from the backlog to merged, by taking each proposal", async () => {
  const server = await startServer();
  const ids = await startNight(server.app, system);
  await expect(startNight(server.app, system)).rejects.toThrow("still open");
  const cards = [];
  for (const id of ids) cards.push([id, await server.waitAt(id, { proposal: { answer: "merge" } })]);
  for (const [id, { proposal }] of cards.reverse())
    await server.api(`/flow-runs/${id}/take`, { run_id: proposal.run_id });
  for (const id of ids) await server.until(id, { status: "done", result: { status: "merged" } });
  expect(git((await createDemo(server.app)).path, "ls-files", "*.test.js").split("\n")).toHaveLength(3);
});
