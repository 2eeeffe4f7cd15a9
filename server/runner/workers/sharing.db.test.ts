import { existsSync, writeFileSync } from "node:fs";
import { expect, onTestFinished, vi } from "vitest";
import { addPeer, postgresTest as test } from "../../../test/cluster.ts";
import { tempFolder } from "../../../test/git.ts";
import { startServer } from "../../../test/server.ts";
import { sleeper } from "../../../test/sleeper.ts";
import { accessChanges } from "../../auth/access-changes.ts";

const workersOf = async (server, id) => (await server.history(id, "run_started")).map(({ worker }) => worker);

async function change(server, method, path, body) {
  const headers = { authorization: `Bearer ${server.token}`, "content-type": "application/json" };
  const reply = await fetch(`${server.url}/api${path}`, { method, headers, body: JSON.stringify(body) });
  return { status: reply.status, body: await reply.json() };
}

function watch(app) {
  const changes = [];
  const end = new AbortController();
  onTestFinished(() => end.abort());
  void (async () => {
    for await (const change of app.watchers.watch(end.signal)) changes.push(change);
  })();
  return changes;
}

test("a stop and a permission answer reach the worker from another server, and its log and changes come back", async () => {
  const { command, alive } = sleeper();
  const server = await startServer({
    runner: false,
    flows: {
      turn: {
        steps: { turn: { prompt: "Ask", permissions: "ask" }, work: { run: `echo begun; ${command}` } },
      },
    },
    script: [{ do: [{ ask: { command: "make" }, allowed: [{ report: { result: "made" } }] }] }],
  });
  await addPeer(server, { worker: { name: "far" } });
  const changes = watch(server.app);
  const id = await server.start("turn");
  await server.act(id, "allow");
  await expect.poll(alive).toBe(1);
  const { run } = await server.until(id, { steps: { turn: { result: "made" } } });
  expect(server.agent.seen("start")).toHaveLength(1);
  await expect.poll(() => changes.flatMap(({ logs }) => logs)).toContain(run.id);

  await server.api(`/flow-runs/${id}/stop`, {});
  await expect.poll(alive).toBe(0);
  expect(await workersOf(server, id)).toEqual(["far", "far"]);
});

test("after a dropped connection a server reads everything again, and a worker hears the stop that it missed", async () => {
  const { command, alive } = sleeper();
  const server = await startServer({ runner: false, flows: { work: { steps: { work: { run: command } } } } });
  const peer = await addPeer(server);
  const id = await server.start("work");
  await expect.poll(alive).toBe(1);
  const changes = watch(peer.app);
  await expect.poll(() => changes.length).toBeGreaterThan(0);

  const mend = peer.proxy.cutOff();
  await server.api(`/flow-runs/${id}/stop`, {});
  changes.length = 0;
  mend();
  await expect.poll(alive).toBe(0);
  await expect.poll(() => changes.map(({ ids }) => ids)).toContain(null);
});

test("an ended sign-in is told to the other processes", async () => {
  const server = await startServer();
  const peer = await addPeer(server);
  const heard = [];
  const hear = (memberId) => heard.push(memberId);
  accessChanges.on("changed", hear);
  onTestFinished(() => void accessChanges.off("changed", hear));
  // The two share this test's emitter, so the signal is sent without it.
  await server.app.db.prisma
    .$executeRaw`SELECT pg_notify('needs_you', ${"x".repeat(36) + JSON.stringify({ type: "access", memberId: "ada" })})`;
  await expect.poll(() => heard).toEqual(["ada", "ada"]);

  const signals = [];
  peer.app.signals.subscribe((signal) => signals.push(signal));
  accessChanges.emit("changed", "bo");
  await expect.poll(() => signals.filter(({ memberId }) => memberId === "bo")).toHaveLength(2);
});

test.for([true, false])(
  "a caller hears the truth about a commit whose connection is cut (delivered: %s)",
  async (delivered) => {
    const steps = { gate: { ask: "Go?" }, keep: { set: { said: "{{ steps.gate.result }}" } } };
    const server = await startServer({ runner: false, flows: { gate: { steps } } });
    const peer = await addPeer(server);
    const id = await server.start("gate");
    const { wait_id } = await server.waitAt(id);

    const cut = peer.proxy.cutAtCommit(delivered);
    const { status } = await peer.send(`/flow-runs/${id}/answer`, { wait_id, answer: "go" });
    await cut;
    expect(status).toBe(delivered ? 200 : 500);
    await server.until(id, delivered ? { status: "done", result: { said: "go" } } : { status: "waiting" });
    expect(await server.history(id, "answer")).toHaveLength(delivered ? 1 : 0);
  },
);

test("set steps go by without the queue", async () => {
  const add = { set: { n: "{{ steps.add.runs }}" }, max_runs: 20, next: "add" };
  const server = await startServer({ flows: { count: { steps: { add } } } });
  const queued = [];
  server.app.signals.subscribe((signal) => signal.type === "queued" && queued.push(signal));
  await server.waitAt(await server.start("count"), { cause: "run_limit" });
  expect(queued).toEqual([]);
  expect(await server.app.db.prisma.placement.count()).toBe(0);
});

test("workers take as many flow runs as they have slots, and each stays with its own, children too", async () => {
  const { command, alive } = sleeper();
  const family = {
    first: { run: "true" },
    gate: { ask: "Go?" },
    each: { for_each: "(1..3)", parallel: 3, run: "true" },
  };
  const server = await startServer({
    runner: false,
    flows: { long: { steps: { work: { run: command } } }, family: { steps: family } },
  });
  await addPeer(server, { worker: { name: "one", concurrency: 1 } });
  const id = await server.start("family");
  await server.waitAt(id);
  await addPeer(server, { worker: { name: "two", concurrency: 2 } });

  await server.act(id, "answer", { answer: "go" });
  await server.until(id, { status: "done" });
  for (const child of (await server.api(`/flow-runs?parent=${id}`)).items)
    expect(await workersOf(server, child.id)).toEqual(["one"]);

  const ids = await Promise.all([1, 2, 3, 4].map(() => server.start("long")));
  await expect.poll(alive).toBe(3);
  expect((await Promise.all(ids.map((each) => workersOf(server, each)))).flat().sort()).toEqual([
    "one",
    "two",
    "two",
  ]);
});

test("a project's flow runs go only to a worker that has its labels and is not drained", async () => {
  const server = await startServer({ flows: { work: { steps: { work: { run: "true" } } } } });
  const peer = await addPeer(server, { worker: { name: "big", labels: ["gpu"] } });
  const { items, projects } = await server.api("/workers");
  const big = items.find(({ name }) => name === "big");
  expect(
    (await change(server, "PUT", `/projects/${projects[0].id}/worker-labels`, { labels: ["GPU"] })).body
      .projects,
  ).toMatchObject([{ labels: ["gpu"], workers: ["big"] }]);
  const ids = await Promise.all([1, 2, 3].map(() => server.start("work")));
  for (const id of ids) {
    await server.until(id, { status: "done" });
    expect(await workersOf(server, id)).toEqual(["big"]);
  }

  expect(
    (await change(server, "PATCH", `/workers/${big.id}`, { draining: true })).body.projects[0].workers,
  ).toEqual([]);
  const id = await server.start("work");
  expect((await server.get(id)).run.no_worker).toMatch(/^No worker can take it.* the label gpu\.$/);
  const local = items.find(({ name }) => name !== "big");
  await change(server, "PATCH", `/workers/${local.id}`, { labels: ["gpu"] });
  await server.until(id, { status: "done" });
  expect(await workersOf(server, id)).toEqual([local.name]);

  expect((await change(server, "PATCH", `/workers/${big.id}`, { concurrency: 0 })).status).toBe(400);
  expect((await change(server, "DELETE", `/workers/${big.id}`)).status).toBe(409);
  await peer.stop();
  await expect.poll(async () => (await change(server, "DELETE", `/workers/${big.id}`)).status).toBe(200);
});

test("a server with no runner lets go of its flow runs once the background route is done", async () => {
  const steps = { before: { run: "true" }, gate: { ask: "Go?" }, after: { run: "true" } };
  const server = await startServer({ runner: false, flows: { work: { steps } } });
  const id = await server.start("work");
  expect(await server.api("/worker", {})).toEqual({ started: 1 });
  await addPeer(server, { worker: { name: "far" } });
  await server.act(id, "answer", { answer: "go" });
  await server.until(id, { status: "done" });
  expect((await workersOf(server, id)).at(-1)).toBe("far");
});

test("a run waits out a database outage, and loses neither its set-up nor a line of its log", async () => {
  const gate = tempFolder();
  const pause = (name) => `touch ${gate}/at-${name}; until [ -e ${gate}/${name} ]; do sleep 0.05; done`;
  const work = { run: `echo before; ${pause("work")}; echo during; ${pause("end")}; echo after` };
  const server = await startServer({ runner: false, git: true, flows: { work: { steps: { work } } } });
  await server.app.db.prisma.project.updateMany({ data: { setup: pause("setup") } });
  const peer = await addPeer(server);
  const failures = vi.spyOn(peer.app.logger, "error");
  const id = await server.start("work");

  for (const name of ["setup", "work"]) {
    await expect.poll(() => existsSync(`${gate}/at-${name}`)).toBe(true);
    const mend = peer.proxy.cutOff();
    failures.mockClear();
    writeFileSync(`${gate}/${name}`, "");
    await expect.poll(() => failures.mock.calls.length).toBeGreaterThan(2);
    mend();
  }
  writeFileSync(`${gate}/end`, "");
  await server.until(id, { status: "done" });
  const chunks = await server.app.db.prisma.logChunk.findMany({ orderBy: { seq: "asc" } });
  const entries = chunks.flatMap(({ data }) => JSON.parse(data)).filter(({ type }) => type === "stdout");
  expect(entries.map(({ text }) => text).join("")).toBe("before\nduring\nafter\n");
});
