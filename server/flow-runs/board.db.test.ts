import { expect, onTestFinished, test } from "vitest";
import { startServer } from "../../test/server.ts";
import { foldStoredWords } from "../store/fold-stored-words.ts";
import { countOpenLanes, readLane } from "./list-flow-runs.ts";
import { startFlowRun } from "./start-flow-run.ts";

const flows = {
  review: { args: { task: {}, question: {} }, steps: { gate: { ask: "Decide: {{ args.question }}" } } },
};
const person = (id) => ({ kind: "person", id, name: id, via: "api" });

test("search finds the starts of words in a name, arguments and the open question, and a number", async () => {
  const server = await startServer({ flows });
  const start = (task, question) => server.start("review", { task, question });
  const [cart, café, other] = [
    await start("Fix the shopping-cart", "Ship 100%?"),
    await start("CAFÉ 修复购物车", "Merge?"),
    await start("Docs", "Merge?"),
  ];
  await server.act(other, "answer", { answer: "yes" });
  const found = async (search) =>
    (await server.api(`/flow-runs?search=${encodeURIComponent(search)}`)).items.map(({ id }) => id);
  expect(await found("CART fix")).toEqual([cart]);
  expect(await found("shop ship")).toEqual([cart]);
  expect(await found("café")).toEqual([café]);
  expect(await found("cafe")).toEqual([café]);
  expect(await found("shöpping")).toEqual([cart]);
  expect(await found("购物")).toEqual([café]);
  expect(await found("decide")).toEqual([café, cart]);
  expect(await found("rev")).toEqual([other, café, cart]);
  expect(await found(`#${other}`)).toEqual([other]);
  expect([await found("%"), await found("zebra"), await found("cart docs")]).toEqual([[], [], []]);
});

test("words that the first release stored with their accents are found without them", async () => {
  const server = await startServer({ flows });
  const id = await server.start("review", { task: "x", question: "y" });
  await server.waitAt(id);
  const { prisma } = server.app.db;
  await prisma.flowRun.update({ where: { id }, data: { about: " review naïve", question: " straße" } });
  await prisma.serverValue.deleteMany({ where: { key: "search-words-folded" } });
  await foldStoredWords(server.app.db);
  for (const search of ["naive", "NAÏVE", "strasse review", "Straße"])
    expect((await readLane(server.app, { lane: "needs_you", search, limit: 5 })).items).toMatchObject([
      { id },
    ]);
});

test("a column pages through every card once, the oldest first, with filters and a common word", async () => {
  const { app } = await startServer({ flows });
  const starts = Array.from({ length: 320 }, (_, index) =>
    startFlowRun(
      app,
      { flow: "review", args: { question: `Common ${index}?` } },
      person(index % 2 ? "odd" : "even"),
    ),
  );
  const started = await Promise.all(starts);
  const seen = [];
  for (let after: unknown; after !== null; ) {
    const page = await readLane(app, { lane: "needs_you", search: "comm", mine: "odd", limit: 50, after });
    seen.push(...page.items.map(({ id, needs_you }) => [id, needs_you.question]));
    after = page.next;
  }
  const odd = started.flatMap(({ id }, index) => (index % 2 ? [[id, `Decide: Common ${index}?`]] : []));
  expect(seen).toEqual(odd.sort(([a], [b]) => a - b));
  expect(await countOpenLanes(app, { cause: "question" })).toEqual({
    backlog: 0,
    queued: 0,
    running: 0,
    needs_you: 320,
    in_review: 0,
  });
  expect((await countOpenLanes(app, { search: "comm" })).needs_you).toBe(101);
  expect((await countOpenLanes(app, { search: "31", mine: "odd" })).needs_you).toBeGreaterThanOrEqual(6);
  expect((await countOpenLanes(app, { search: "31", mine: "nobody" })).needs_you).toBe(0);
  expect(await countOpenLanes(app, { cause: "budget" })).toEqual({
    backlog: 0,
    queued: 0,
    running: 0,
    needs_you: 0,
    in_review: 0,
  });
});

test("every open board hears who acted, and a read that boards share is never older than that news", async () => {
  const server = await startServer({ flows });
  const { watchers } = server.app;
  const leave = new AbortController();
  onTestFinished(() => leave.abort());
  const boards = [watchers.watch(leave.signal), watchers.watch(leave.signal)];
  for (const board of boards) expect((await board.next()).value.ids).toBeNull();
  const counts = () => watchers.share("counts", () => countOpenLanes(server.app, {}));
  expect(await counts()).toBe(await counts());

  const id = await server.start("review", { question: "Well?" });
  for (const board of boards) {
    expect((await board.next()).value).toMatchObject({
      ids: [id],
      waits: true,
      acted: [{ action: "started", by: "owner" }],
    });
  }
  expect((await counts()).needs_you).toBe(1);
});

test("two common words find the few flow runs that have both", async () => {
  const { app } = await startServer({ flows });
  const tasks = [...Array(310).fill("apples"), "apples and pears", ...Array(310).fill("pears")];
  await Promise.all(tasks.map((task) => startFlowRun(app, { flow: "review", args: { task } }, person("a"))));
  const { items } = await readLane(app, { lane: "needs_you", search: "pear apple", limit: 50 });
  expect(items.map(({ args }) => args.task)).toEqual(["apples and pears"]);
});

test("Ended leaves out child flow runs, unless a search or a flow's filter asks for them", async () => {
  const server = await startServer({
    flows: { fan: { steps: { each: { for_each: [1, 2], set: { n: 1 } } } } },
  });
  await server.until(await server.start("fan"), { status: "done" });
  const ended = async (filter) => (await readLane(server.app, { lane: "ended", limit: 9, ...filter })).items;
  expect(await ended({})).toMatchObject([{ flow: "fan" }]);
  expect(await ended({ flow: "fan/each" })).toHaveLength(2);
  expect(await ended({ search: "fan" })).toHaveLength(3);
});
