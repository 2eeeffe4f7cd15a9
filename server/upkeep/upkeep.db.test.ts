import { existsSync } from "node:fs";
import { expect, test, vi } from "vitest";
import { addFlowRun, git, open as openWorkspace, projectWith, writeFiles } from "../../test/git.ts";
import { startServer } from "../../test/server.ts";
import { startTeam } from "../../test/team.ts";
import { doUpkeep, startUpkeep } from "./upkeep.ts";

const DAY = 24 * 60 * 60_000;
const talk = { run: "seq 1 550000 >&2" };

test("logs expire, and say so, only once their flow run has been over for long enough", async () => {
  const server = await startServer({
    flows: {
      short: { steps: { talk } },
      open: { steps: { talk: { run: "echo kept" }, gate: { ask: "Well?" } } },
    },
    settings: { keep_logs_days: 30 },
    git: true,
  });
  const [ended, open] = [await server.start("short"), await server.start("open")];
  await server.until(ended, { status: "done" });
  await server.waitAt(open);
  const history = await server.history(ended);
  async function logOf(id) {
    const [{ run_id }] = await server.history(id, "run_ended");
    return (await server.api(`/flow-runs/${id}/runs/${run_id}/log`)).items.flatMap(({ entries }) => entries);
  }
  const { path } = await server.app.db.prisma.workspace.findUnique({ where: { flowRunId: ended } });

  await doUpkeep(server.app, Date.now() + 29 * DAY);
  expect((await logOf(ended)).at(-1).text).toMatch(/550000\n$/);
  expect(existsSync(path)).toBe(false);
  await doUpkeep(server.app, Date.now() + 31 * DAY);
  expect(await logOf(ended)).toEqual([{ type: "note", text: expect.stringMatching(/expired.* 30 days/) }]);
  expect(await logOf(open)).toEqual([{ type: "stdout", text: "kept\n" }]);
  expect(await server.history(ended)).toEqual(history);

  await server.act(open, "stop");
  await doUpkeep(server.app, Date.now() + 31 * DAY);
  expect(await logOf(open)).toMatchObject([{ type: "note" }]);
});

test("flow runs that ended in the same instant all have their logs expired", async () => {
  const server = await startServer({ flows: { quick: { steps: { a: { set: { n: 1 } } } } } });
  const { prisma } = server.app.db;
  await server.until(await server.start("quick"), { status: "done" });
  const row = await prisma.flowRun.findFirst();
  const ids = Array.from({ length: 250 }, (_, index) => index + 2);
  await prisma.flowRun.createMany({ data: ids.map((id) => ({ ...row, id })) });
  await prisma.logChunk.createMany({
    data: ids.map((id) => ({ runId: id, flowRunId: id, seq: 1, at: row.since, data: "[]" })),
  });
  await doUpkeep(server.app, Date.now() + 91 * DAY);
  expect(await prisma.logChunk.count({ where: { data: { contains: "expired" } } })).toBe(250);
});

test("work that a crash left unsaved at a wait or at the end is on its branch at the next start", async () => {
  const { store, project } = await projectWith();
  for (const [id, lane] of ["needs_you", "ended"].entries()) {
    writeFiles((await openWorkspace(store, project, id)).path, { work: "" });
    await addFlowRun(store, id, { lane, status: "done", args: '{"n":1,"task":"Add a\\ncart"}' });
  }
  const upkeep = startUpkeep(store);
  const subject = (id) => git(project.path, "log", "-1", "--format=%s", `needs-you/${id}`);
  await expect.poll(() => [subject(0), subject(1)]).toEqual(["ship #0: Add a cart", "ship #1: Add a cart"]);
  await upkeep.close();
});

test("upkeep comes round by itself, and removes only the sign-ins and links that have expired", async () => {
  const { app, invite } = await startTeam();
  const { session, link } = app.db.prisma;
  await invite("member");
  const counts = async () => [await session.count(), await link.count()];
  await doUpkeep(app, Date.now());
  expect(await counts()).toEqual([1, 1]);

  for (const model of [session, link]) await model.updateMany({ data: { expiresAt: new Date(0) } });
  vi.useFakeTimers({ toFake: ["setTimeout"] });
  const upkeep = startUpkeep(app);
  vi.runOnlyPendingTimers().useRealTimers();
  await expect.poll(counts).toEqual([0, 0]);
  await upkeep.close();
});

test("sent and failed deliveries expire although nothing else is ever sent", async () => {
  const { store } = await projectWith();
  const { delivery } = store.db.prisma;
  const at = new Date();
  const row = {
    channel: "chat",
    destination: "a",
    label: "a",
    type: "wait",
    message: "{}",
    dueAt: at,
    createdAt: at,
  };
  await delivery.createMany({
    data: [
      { ...row, status: "sent", endedAt: at },
      { ...row, status: "failed", endedAt: at },
      { ...row, status: "pending" },
    ],
  });
  async function leftAfter(days) {
    await doUpkeep(store, Date.now() + days * DAY);
    return (await delivery.findMany()).map(({ status }) => status).sort();
  }
  expect(await leftAfter(2)).toEqual(["failed", "pending", "sent"]);
  expect(await leftAfter(4)).toEqual(["failed", "pending"]);
  expect(await leftAfter(31)).toEqual(["pending"]);
});
