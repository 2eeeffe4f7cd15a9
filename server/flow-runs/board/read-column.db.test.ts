import { expect, test } from "vitest";
import { startServer } from "../../../test/server.ts";
import { readColumn } from "./read-column.ts";

const flows = {
  gate: {
    args: { ask: { default: "Ship it?" } },
    steps: { gate: { ask: "{{ args.ask }}", options: ["ship", "no"] } },
  },
  ready: { steps: { gate: { ready: true, ask: "Merge?" } } },
  parent: { steps: { child: { flow: "gate" } } },
  loop: {
    steps: {
      count: { run: "echo x >> count", max_runs: 3 },
      check: { run: 'echo "$((9 - $(wc -l < count))) failed"; exit 1', on_fail: "count" },
    },
  },
  broken: { steps: { build: { run: "echo compiling; echo no space left; exit 1" } } },
};

test("cards that hold up other work come first, on every page, until those others have ended", async () => {
  const server = await startServer({ flows });
  async function start(flow: string, ...after: number[]) {
    const { id } = await server.api("/flow-runs", { flow, ...(after.length > 0 && { after }) });
    return id;
  }
  const waits = async (id: number) => (await server.waitAt(id, {})) && id;
  const [oldest, blocks] = [await waits(await start("gate")), await waits(await start("gate"))];
  const ready = await waits(await start("ready"));
  const parent = await start("parent");
  await expect
    .poll(async () => (await server.api(`/flow-runs?parent=${parent}`)).items[0]?.status)
    .toBe("waiting");
  const child = parent + 1;
  await Promise.all([start("gate", blocks), start("gate", blocks, parent)]);
  const begun = await waits(await start("gate", ready));

  async function inbox(limit: number, filter = {}) {
    const seen = [];
    for (let after: unknown; after !== null; ) {
      const page = await readColumn(server.app, { lane: "needs_you", limit, after, ...filter });
      seen.push(...page.items.map(({ id, row }) => [id, row.holds_up]));
      after = page.next;
    }
    return seen;
  }
  for (const limit of [1, 2, 3, 50])
    expect(await inbox(limit)).toEqual([
      [blocks, 2],
      [ready, 1],
      [child, 1],
      [oldest, 0],
      [begun, 0],
    ]);
  expect(await inbox(1, { search: "merge" })).toEqual([[ready, 1]]);

  await server.act(begun, "stop");
  expect(await inbox(50)).toEqual([
    [blocks, 2],
    [child, 1],
    [oldest, 0],
    [ready, 0],
  ]);
  const { items } = await readColumn(server.app, { lane: "ended", limit: 9 });
  expect(items).toMatchObject([{ id: begun, stopped_by: "owner" }]);
});

test("a row says why it waits in plain text, and is whole only where it shows all that its button agrees to", async () => {
  const server = await startServer({ flows });
  const cases = [
    ["gate", "Ship it?", "Ship it?", true],
    ["gate", "Ship it?\n\nIt drops the table.", "Ship it?", false],
    [
      "gate",
      "## Use **Redis** in `a*b*c` and __init__.py, as [here](https://example.com)?",
      "Use Redis in a*b*c and __init__.py, as here?",
      false,
    ],
    ["gate", `Ship ${"it ".repeat(50)}?`, expect.stringMatching(/^Ship it .*…$/), false],
    ["gate", "Run \u202etxt?", "Run \\u{202e}txt?", true],
    ["loop", undefined, "Used its 3 runs · failing tests 8 → 7 → 6", true],
    ["broken", undefined, expect.stringMatching(/^build failed: .* · no space left$/), true],
  ];
  for (const [flow, ask] of cases) await server.waitAt(await server.start(flow, ask && { ask }), {});
  const { items } = await readColumn(server.app, { lane: "needs_you", limit: 50 });
  expect(items.map(({ row }) => [row.why, row.whole])).toEqual(cases.map((each) => each.slice(2)));
});
