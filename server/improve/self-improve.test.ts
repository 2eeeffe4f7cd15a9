import { existsSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { stringify } from "yaml";
import { git, writeFiles } from "../../test/git.ts";
import { hasGitea, startGitea } from "../../test/gitea.ts";
import { startGitHub } from "../../test/github.ts";
import { improver, proposal, ship, shipFile, shipWith } from "../../test/improve-flow.ts";
import { serverWithHistory, shipAll } from "../../test/improve-history.ts";
import { startServer } from "../../test/server.ts";

const improve = (server) => server.start("self-improve", { flow: "ship" });

async function publish(server, id) {
  await server.waitAt(id, { step: "review" });
  await server.act(id, "answer", { answer: "publish" });
  return (await server.until(id, { status: "done" })).result;
}

describe.runIf(hasGitea)("on Gitea", () => {
  let gitea: Awaited<ReturnType<typeof startGitea>>;
  beforeAll(async () => {
    gitea = await startGitea();
  });
  afterAll(() => gitea?.stop());

  test("a step that fails in 2 of 6 flow runs leads to one pull request, and its hypothesis is followed up", {
    timeout: 180_000,
  }, async () => {
    const tasks = ["hard", "easy", "easy", "hard", "easy", "easy"];
    const server = await serverWithHistory(tasks, { settings: { forges: gitea.forges } });
    const hosted = await gitea.host(server.projectDir);
    const leverage = async () => (await server.api("/flows/ship/leverage")).items[0];
    expect(await leverage()).toEqual({ step: "test", signal: "failing", leverage: 0.667 });

    const first = await improve(server);
    const { question } = await server.waitAt(first, { step: "review" });
    for (const part of [
      "-    on_fail: fail\n+    on_fail: build",
      "Flow run 1: The test failed",
      "Prompt edits are untested",
      "A live trial runs the inputs of flow run 1",
      "6 flow runs replayed: 2 would differ, 4 would go the same way",
    ])
      expect(question).toContain(part);
    expect(await hosted.pulls()).toEqual([]);
    expect(await publish(server, first)).toMatchObject({ status: "opened", branch: "self-improve/ship" });

    // The second pass proposes something else, and its agent leaves commits of its own.
    const commit = "git -c user.name=A -c user.email=a@example.com commit --allow-empty --message=Stray";
    server.agent.rewrite(
      improver({
        proposes: { ...proposal, structure_edits: [{ step: "test", field: "retries", value: 1 }] },
        edits: [{ run: commit }, { write: shipFile, text: shipWith({ test: { retries: 1 } }) }],
      }),
    );
    expect(await publish(server, await improve(server))).toMatchObject({ status: "updated" });
    expect(await hosted.pulls()).toMatchObject([
      {
        state: "open",
        merged: false,
        head: { ref: "self-improve/ship" },
        body: expect.stringContaining("Expected: 10% or less"),
      },
    ]);
    git(server.projectDir, "fetch", hosted.pushUrl, "self-improve/ship");
    expect(git(server.projectDir, "log", "--format=%s", "--name-only", "main..FETCH_HEAD")).toBe(
      `Improve the test step of ship\n\n${shipFile}`,
    );
    expect(git(server.projectDir, "show", `FETCH_HEAD:${shipFile}`)).toBe(
      shipWith({ test: { retries: 1 } }).trimEnd(),
    );

    const followUp = async () => (await server.api("/flows/ship/insights")).improvements;
    expect(await followUp()).toMatchObject([{ verdict: "too_early", flow_runs: 0 }]);
    git(server.projectDir, "merge", "FETCH_HEAD");
    await shipAll(server, ["hard", "hard", "easy"]);
    expect(await followUp()).toMatchObject([{ verdict: "held", flow_runs: 3, measured: 0, baseline: 2 / 6 }]);
  });

  test("a reviewer's commit on the open pull request is never overwritten", async () => {
    const server = await serverWithHistory(undefined, { settings: { forges: gitea.forges } });
    const hosted = await gitea.host(server.projectDir);
    const theirs = git(server.projectDir, "commit-tree", "-p", "main", "-m", "Theirs", "main^{tree}");
    git(server.projectDir, "push", hosted.pushUrl, `${theirs}:refs/heads/self-improve/ship`);
    await expect
      .poll(() =>
        gitea.api(`${hosted.path}/pulls`, { head: "self-improve/ship", base: "main", title: "Open" }),
      )
      .toBeDefined();

    const id = await improve(server);
    await server.act(id, "answer", { answer: "publish" });
    expect((await server.waitAt(id, { step: "publish" })).question).toContain("Someone else has pushed");
    expect(git(server.projectDir, "ls-remote", hosted.pushUrl, "self-improve/ship")).toContain(theirs);
  });
});

test("a stop while the forge is slow keeps an improvement from being published", async () => {
  const server = await serverWithHistory();
  const github = await startGitHub(server.projectDir);
  server.app.settings().forges = github.forges;
  github.hooks.before = () => new Promise(() => {});
  const id = await improve(server);
  await server.act(id, "answer", { answer: "publish" });
  await expect.poll(() => github.requests).toHaveLength(1);
  await server.api(`/flow-runs/${id}/stop`, {});
  await expect.poll(() => github.requests).toMatchObject([{ closed: true }]);
  expect(await server.history(id, "progress")).toEqual([]);
});

test("of two passes at once one fails, and the other offers a trial that leaves Insights alone", async () => {
  const server = await serverWithHistory();
  const ids = await Promise.all([improve(server), improve(server)]);
  const statuses = async () => (await Promise.all(ids.map(server.get))).map(({ status }) => status);
  await expect.poll(async () => (await statuses()).sort()).toEqual(["failed", "waiting"]);
  const [winner, loser] = (await statuses())[0] === "waiting" ? ids : ids.toReversed();
  expect((await server.get(loser)).steps.observe.error).toContain(
    `flow run ${winner} is already improving ship`,
  );

  await server.act(winner, "answer", { answer: "trial", note: "the first one" });
  expect((await server.waitAt(winner, { step: "review" })).question).toContain("must be ids of flow runs");
  const trial = Math.max(...ids) + 1;
  expect((await server.send(`/flow-runs/${trial}`)).status).toBe(404);

  await server.act(winner, "answer", { answer: "trial" });
  await expect.poll(async () => (await server.send(`/flow-runs/${trial}`)).status).toBe(200);
  await server.act(trial, "answer", { answer: "yes" });
  const { question } = await server.waitAt(winner, { step: "review" });
  expect(question).toContain(
    `Flow run 1 was failed after 0 waits. Its trial, ${trial}, was done after 1 wait.`,
  );
  expect(await server.api("/flows/ship/leverage")).toMatchObject({ flow_runs: 3 });

  await server.act(winner, "answer", { answer: "trial", note: "#2" });
  await expect.poll(async () => (await server.send(`/flow-runs/${trial + 1}`)).status).toBe(200);
  await server.api(`/flow-runs/${winner}/stop`, {});
  await server.until(trial + 1, { status: "stopped", args: { task: "easy" } });
});

test("too little history ends it quietly, an uncommitted flow is refused, and a global one is copied", async () => {
  const server = await startServer({ git: true, script: improver() });
  writeFiles(server.dataDir, { "flows/ship.yaml": stringify(ship) });
  await shipAll(server, ["hard"]);
  await server.until(await improve(server), {
    status: "done",
    result: { message: expect.stringContaining("too little history") },
  });
  await shipAll(server, ["easy", "easy"]);

  const id = await improve(server);
  expect((await server.waitAt(id, { step: "review" })).question).toContain("adds a copy to the project");
  const { status, branch } = await publish(server, id);
  expect([status, git(server.projectDir, "diff", "--name-status", "main", branch)]).toEqual([
    "no_forge",
    `A\t${shipFile}`,
  ]);
  expect(existsSync(join(server.projectDir, shipFile))).toBe(false);

  server.writeFlow("ship", ship);
  const { steps } = await server.until(await improve(server), { status: "failed" });
  expect(steps.observe.error).toContain(`${shipFile} is not committed`);
});

test("on a schedule, a pass ends at once unless a flow run has ended since the last one", async () => {
  const server = await serverWithHistory(["hard", "easy", "easy"]);
  const nightly = { name: "Nightly", cron: "0 3 * * *", time_zone: "UTC", flow: "self-improve" };
  await server.api("/schedules", { ...nightly, args: { flow: "ship" } });
  async function nextSlot() {
    const { schedule } = server.app.db.prisma;
    const before = (await schedule.findFirst()).lastFlowRunId;
    await schedule.updateMany({ data: { nextAt: new Date() } });
    server.app.scheduler.ring();
    await expect.poll(async () => (await schedule.findFirst()).lastFlowRunId).not.toBe(before);
    return (await schedule.findFirst()).lastFlowRunId;
  }

  const first = await nextSlot();
  expect(await publish(server, first)).toMatchObject({ status: "no_forge" });
  const summary = `No flow run of ship has ended since flow run ${first} read them.`;
  await server.until(await nextSlot(), { status: "done", summary });
  await shipAll(server, ["hard"]);
  await server.until(await nextSlot(), { steps: { observe: { result: { evidence: { flow: "ship" } } } } });
});
