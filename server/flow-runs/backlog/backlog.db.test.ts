import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { addPeer, postgresTest } from "../../../test/cluster.ts";
import { spawnServer, startServer } from "../../../test/server.ts";
import { replayHistory } from "../../engine/replay.ts";
import { readHistory } from "../../store/read-flow-runs.ts";
import { readBacklog } from "../list-flow-runs.ts";

const flows = {
  gate: `
description: Asks twice
args:
  task: { default: Nothing }
  rounds: { type: int, default: 1 }
steps:
  first: { ask: "{{ args.task }}?", max_runs: "{{ args.rounds }}" }
  second: { ask: Ready?, ready: true }
`,
  quick: "description: Ends at once\nsteps:\n  one: { set: { done: true } }\n",
  slow: `
description: Works until a file exists
args: { file: { required: true } }
steps:
  work: { run: 'until [ -e "$FILE" ]; do sleep 0.05; done', env: { FILE: "{{ args.file }}" } }
  check: { ask: Good? }
`,
};

const adding = (server) => async (flow: string, fields: object) =>
  (await server.api("/flow-runs", { flow, ...fields })).id;

test("a flow run is held until it is started, and blocked until each prerequisite is ready or done", async () => {
  const server = await spawnServer({ flows });
  const add = adding(server);
  const held = await server.api("/flow-runs", { flow: "gate", args: { task: "# Tidy up\nAll" }, hold: true });
  expect(held).toMatchObject({ title: "Tidy up", status: "backlog", after: [], backlog: { held: true } });
  const quick = await add("quick", { hold: true, title: "Second" });
  const last = await add("quick", { after: [held.id, quick, quick] });
  expect(await server.get(last)).toMatchObject({
    title: "Ends at once",
    status: "backlog",
    after: [held.id, quick],
    backlog: { held: false, blocked_by: [{ title: "Tidy up" }, { title: "Second" }] },
  });

  await server.kill();
  await server.restart();
  expect(await server.api(`/flow-runs/${held.id}/start`, {})).toMatchObject({ status: "waiting" });
  expect((await server.send(`/flow-runs/${held.id}/start`, {})).status).toBe(409);
  await server.api(`/flow-runs/${quick}/start`, { at: new Date(Date.now() + 200).toISOString() });
  await server.until(quick, { status: "done" });
  expect(await server.get(last)).toMatchObject({ backlog: { blocked_by: [{ id: held.id }] } });
  await server.act(held.id, "answer", { answer: "yes" });
  await server.until(last, { status: "done" });
  await server.waitAt(held.id, { step: "second" });
});

test("a lost prerequisite gives a card, and the backlog can be edited and ordered", async () => {
  const server = await startServer({ flows });
  const add = adding(server);
  const edit = async (id: number, body: object) => server.send(`/flow-runs/${id}`, body, {}, "PATCH");
  const first = await add("gate", { hold: true });
  const second = await add("gate", { after: [first] });
  const third = await add("gate", { after: [second] });

  expect((await edit(first, { after: [third] })).body.message).toContain(
    `#${first} after #${third} after #${second} after #${first}`,
  );
  expect((await edit(first, { after: [first] })).status).toBe(400);
  expect((await edit(first, { args: { rounds: "many" } })).status).toBe(400);
  expect((await server.send("/flow-runs", { flow: "quick", after: [999] })).status).toBe(400);
  expect((await edit(second, { args: { task: "Renamed", rounds: 3 } })).body.title).toBe("Renamed");
  expect((await server.api("/flow-runs?search=renamed")).items).toMatchObject([{ id: second }]);

  // Enough moves into one gap to use up its numbers.
  for (let move = 0; move < 21; move++) {
    const [id, before] = move % 2 ? [second, third] : [third, second];
    await server.api(`/flow-runs/${id}/move`, { before });
  }
  await server.api(`/flow-runs/${first}/move`, { before: null });
  const page = await readBacklog(server.app, { limit: 2 });
  const rest = await readBacklog(server.app, { limit: 2, after: page.next });
  expect([...page.items, ...rest.items].map(({ id }) => id)).toEqual([third, second, first]);

  await server.api(`/flow-runs/${first}/stop`, {});
  expect((await server.waitAt(second, { cause: "prerequisite" })).question).toContain(`#${first}`);
  await server.act(second, "allow");
  await server.waitAt(second, { question: "Renamed?" });
  const { flow, state } = await server.app.flowRuns.read(second);
  expect(flow.steps[0].max_runs).toBe(3);
  const history = await readHistory(server.app.db.prisma, second);
  expect(replayHistory(flow, history).state).toMatchObject({
    seq: state.seq,
    wait: state.wait,
    after: [],
  });
  expect((await edit(second, { args: { task: "Too late" } })).status).toBe(409);

  await server.act(second, "stop");
  await server.waitAt(third, { cause: "prerequisite" });
  expect((await edit(third, { after: [] })).body.needs_you).toMatchObject({
    step: "first",
    cause: "question",
  });
});

test("a project's limit lets flow runs begin in the backlog's order, and a card takes no place", async () => {
  const server = await startServer({ flows });
  await server.send("/projects/1", { at_once: 1 }, {}, "PATCH");
  const file = (name: string) => join(server.projectDir, name);
  const ids = [];
  for (const name of ["a", "b", "c"])
    ids.push(await adding(server)("slow", { args: { file: name }, hold: true }));
  const [a, b, c] = ids;
  const statuses = async () => Promise.all(ids.map(async (id) => (await server.get(id)).status));
  await server.api(`/flow-runs/${c}/move`, { before: a });

  expect(await server.api("/backlog/start", {})).toEqual({ ids: [c, a, b] });
  expect(await statuses()).toEqual(["backlog", "backlog", "running"]);
  expect(await server.api("/flow-runs", { flow: "gate" })).toMatchObject({ status: "waiting" });
  writeFileSync(file("c"), "");
  await expect.poll(statuses).toEqual(["running", "backlog", "waiting"]);
  await server.send("/projects/1", { at_once: null }, {}, "PATCH");
  expect(await statuses()).toEqual(["running", "running", "waiting"]);
});

postgresTest("servers that start flow runs at the same moment keep to the limit together", async () => {
  const server = await startServer({ flows });
  const peer = await addPeer(server);
  await server.send("/projects/1", { at_once: 2 }, {}, "PATCH");
  const starts = [server, peer, server, peer, server, peer].map((each) => each.start("slow", { file: "go" }));
  const ids = await Promise.all(starts);
  expect((await server.api("/flow-runs?status=running")).items).toHaveLength(2);
  writeFileSync(join(server.projectDir, "go"), "");
  for (const id of ids) await server.waitAt(id, { step: "check" });
});

test("a follow-up takes the place of a prerequisite that was stopped", async () => {
  const server = await startServer({ flows, script: [{ do: [{ report: { result: "Done" } }] }] });
  const first = await adding(server)("task", { args: { prompt: "Work" }, hold: true, title: "Kept" });
  const second = await adding(server)("quick", { after: [first] });
  await server.api(`/flow-runs/${first}/stop`, {});
  await server.waitAt(second, { cause: "prerequisite" });
  const followUp = await server.api(`/flow-runs/${first}/message`, { text: "Do it after all" });
  expect(followUp.title).toBe("Kept");
  await server.until(second, { status: "done", after: [followUp.id] });
});

test("a long list keeps its order, although its tickets share commits", async () => {
  const server = await startServer({ flows });
  const titles = Array.from({ length: 60 }, (_, n) => `Ticket ${n}`);
  const added = await server.api("/backlog", { flow: "gate", text: titles.join("\n") });
  const listed = await server.api("/backlog?limit=100");
  for (const { items } of [added, listed]) expect(items.map(({ title }) => title)).toEqual(titles);
});
