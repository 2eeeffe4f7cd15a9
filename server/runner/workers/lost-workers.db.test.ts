import { cpSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { addPeer, postgresTest as test } from "../../../test/cluster.ts";
import { tempFolder } from "../../../test/git.ts";
import { startServer } from "../../../test/server.ts";
import { sleeper } from "../../../test/sleeper.ts";

const steps = {
  write: { run: "echo work > file" },
  gate: { ask: "Go?" },
  read: { run: "cat file || echo none" },
};

/** A flow run that waits, with work in a worktree that only the worker `far` could reach, and that worker gone. */
async function leftBehind() {
  const server = await startServer({ runner: false, git: true, flows: { work: { steps } } });
  const far = await addPeer(server, { worker: { name: "far" } });
  const id = await server.start("work");
  await server.waitAt(id);
  await far.stop();
  await far.age();
  const [worktrees, away] = [join(far.dataDir, "worktrees"), join(far.dataDir, "away")];
  renameSync(worktrees, away);
  await addPeer(server, { worker: { name: "near" } });
  async function comeBack() {
    renameSync(away, worktrees);
    await addPeer(server, { dataDir: far.dataDir, worker: { name: "far" } });
  }
  /** As if the other machine had a clone of its own. */
  const loseSnapshot = () =>
    server.app.db.prisma.workspace.update({ where: { flowRunId: id }, data: { work: "1".repeat(40) } });
  return { server, id, comeBack, loseSnapshot };
}

test("a worker that was given up ends its processes and commits nothing, and its runs go on or become cards", async () => {
  const { command, alive } = sleeper();
  const server = await startServer({
    runner: false,
    flows: {
      once: { steps: { work: { run: `echo ran >> once; ${command}` } } },
      again: {
        steps: {
          work: { run: `echo ran >> again; [ $(wc -l < again) -gt 1 ] || ${command}`, repeatable: true },
        },
      },
      late: {
        steps: { work: { run: "echo ran >> late; until [ -e go ]; do sleep 0.1; done; echo ended >> late" } },
      },
    },
  });
  const far = await addPeer(server, { worker: { name: "far" } });
  const [once, again, late] = await Promise.all(["once", "again", "late"].map((flow) => server.start(flow)));
  await expect.poll(() => [alive(), server.lines("late").length]).toEqual([2, 1]);
  await addPeer(server, { worker: { name: "near" } });

  const mend = await far.lose();
  await server.until(again, { status: "done", steps: { work: { runs: 1 } } });
  await server.waitAt(once, { cause: "interrupted" });
  const { wait_id } = await server.waitAt(late, { cause: "interrupted" });
  writeFileSync(join(server.projectDir, "go"), "");
  await expect.poll(() => server.lines("late")).toEqual(["ran", "ended"]);
  mend();

  await expect.poll(alive).toBe(0);
  await expect
    .poll(async () => (await server.api("/workers")).items.map(({ state }) => state))
    .toEqual(["live", "live"]);
  await server.waitAt(late, { wait_id });
  expect(await server.history(late, "run_ended")).toEqual([]);
  expect(server.lines("once")).toHaveLength(1);
});

test("a worktree that is out of reach is made again from its last snapshot", async () => {
  const { server, id } = await leftBehind();
  await server.act(id, "answer", { answer: "go" });
  await server.until(id, { status: "done", result: "work" });
});

test("work that cannot be recovered becomes a card, whose Retry goes on when the worker is back", async () => {
  const { server, id, comeBack, loseSnapshot } = await leftBehind();
  await loseSnapshot();
  await server.act(id, "answer", { answer: "go" });
  await server.waitAt(id, {
    cause: "interrupted",
    question: expect.stringContaining("The worker far is gone"),
  });
  await server.act(id, "retry");
  await expect.poll(() => server.app.db.prisma.$queryRaw`SELECT id FROM pgboss.job`).toEqual([]);
  expect((await server.get(id)).run.no_worker).toContain("the worker far, which is not running");
  await comeBack();
  await server.until(id, { status: "done", result: "work" });
  expect(await server.history(id, "wait")).toHaveLength(2);
});

test("Go to on that card starts in a new worktree", async () => {
  const { server, id, loseSnapshot } = await leftBehind();
  await loseSnapshot();
  await server.act(id, "answer", { answer: "go" });
  await server.waitAt(id, { cause: "interrupted" });
  await server.act(id, "go-to", { step: "read" });
  await server.until(id, { status: "done", result: "none" });
});

test("a flow run that worked in another machine's project folder moves only when a person says so", async () => {
  const server = await startServer({ runner: false, flows: { work: { steps } } });
  const far = await addPeer(server, { worker: { name: "far" } });
  const id = await server.start("work");
  await server.waitAt(id);
  await far.stop();
  await far.age();
  await server.app.db.prisma.worker.updateMany({ where: { name: "far" }, data: { host: "far.example" } });
  await addPeer(server, { worker: { name: "near" } });
  await server.act(id, "answer", { answer: "go" });
  await server.waitAt(id, {
    cause: "interrupted",
    question: expect.stringContaining("The worker far is gone"),
  });
  await server.act(id, "go-to", { step: "read" });
  await server.until(id, { status: "done", result: "work" });
});

test("Go to on that card does not give up the files of the next worker that goes", async () => {
  const server = await startServer({ runner: false, flows: { work: { steps } } });
  const id = await server.start("work");
  let worker = await addPeer(server, { worker: { name: "first" } });
  for (const [gone, next] of [
    ["first", "second"],
    ["second", "third"],
  ]) {
    await server.waitAt(id, { step: "gate" });
    await worker.stop();
    await worker.age();
    await server.app.db.prisma.worker.updateMany({ where: { name: gone }, data: { host: "far.example" } });
    worker = await addPeer(server, { worker: { name: next } });
    await server.act(id, "answer", { answer: "go" });
    await server.waitAt(id, { question: expect.stringContaining(`The worker ${gone} is gone`) });
    await server.act(id, "go-to", { step: "write" });
  }
});

test("a diff is read by the worker that has it", async () => {
  const server = await startServer({
    runner: false,
    git: true,
    flows: { work: { workspace: "project", steps } },
  });
  const far = await addPeer(server, { worker: { name: "far" } });
  const asked = [];
  far.app.signals.subscribe((signal) => signal.type === "asked" && asked.push(signal.query.read));
  const id = await server.start("work");
  await server.waitAt(id);
  expect(await server.api(`/flow-runs/${id}/diff`)).toMatchObject({ added: 1, files: [{ path: "file" }] });
  expect(asked).toEqual(["diff"]);

  await far.stop();
  rmSync(join(far.dataDir, "snapshots"), { recursive: true });
  expect((await server.send(`/flow-runs/${id}/diff`)).body.message).toContain("on the worker far");
});

test("runs whose jobs are missing, as after a restored backup, are queued again", async () => {
  const server = await startServer({ runner: false, flows: { work: { steps } } });
  const id = await server.start("work");
  expect(await server.app.db.prisma.$executeRaw`DELETE FROM pgboss.job`).toBe(1);
  await addPeer(server);
  await server.waitAt(id, { step: "gate" });
});

test("a flow run with a worktree and no worker, as after a move from SQLite, goes to the worker that has it", async () => {
  const server = await startServer({ runner: false, git: true, flows: { work: { steps } } });
  const id = await server.start("work");
  await server.api("/worker", {});
  expect(await server.app.db.prisma.placement.deleteMany()).toEqual({ count: 1 });
  await addPeer(server, { dataDir: server.dataDir, worker: { name: "home" } });
  expect((await server.api("/workers")).items).toContainEqual(
    expect.objectContaining({ name: "home", flow_runs: 1 }),
  );
  await server.act(id, "answer", { answer: "go" });
  await server.until(id, { status: "done", result: "work" });
});

test("two machines with copies of one data folder become two workers", async () => {
  const server = await startServer();
  const dataDir = tempFolder();
  cpSync(join(server.dataDir, "workers/id"), join(dataDir, "workers/id"));
  await addPeer(server, { dataDir });
  await expect
    .poll(async () => (await server.api("/workers")).items.map(({ state }) => state))
    .toEqual(["live", "live"]);
});
