// Whether ten times as many items, or flow files, take about ten times as long.
import assert from "node:assert/strict";
import { timed } from "../common.mjs";
import { bounded, growth, inTurns } from "../product/figures.mjs";
import { newSite, serve } from "../product/server.mjs";

const SIZES = [100, 1000];
/** Ten, and a fifth more for noise. */
const MOST = 12;

/** A third of what version 0.1.0 takes on the machine in docs/performance.md. */
const MOST_SECONDS = 48;

const over = (step) => ({
  args: { items: { type: "json" } },
  steps: { each: { for_each: "args.items", parallel: 4, ...step } },
});
const flows = {
  set: over({ set: { twice: "{{ item | times: 2 }}" } }),
  run: over({ run: 'echo "$ITEM"', env: { ITEM: "{{ item }}" } }),
};

async function fanOut(server, flow, count) {
  const id = await server.finish(flow, { items: Array.from({ length: count }, (_, index) => index) });
  const { result, started_at, since } = await server.api(`/flow-runs/${id}`);
  assert.equal(result.length, count);
  return Date.parse(since) - Date.parse(started_at);
}

/** The first listing after a start, which has to read and check every file. */
async function listCatalog(site) {
  await using server = await serve(site);
  await server.api("/flow-runs");
  const cold = await timed(async () => assert((await server.api("/flows")).items.length >= site.count));
  return cold;
}

function catalogOf(scratch, count) {
  const flow = (index) => ({
    args: { task: { type: "string", default: `task ${index}` } },
    steps: {
      work: { prompt: `{{ args.task }} (${index})` },
      test: { run: "npm test", on_fail: "work" },
      review: { ask: `Ship ${index}?` },
    },
  });
  const files = Array.from({ length: count }, (_, index) => [`flow-${index}`, flow(index)]);
  return { ...newSite(scratch, { flows: Object.fromEntries(files) }), count };
}

export async function fan({ scratch, repeat }) {
  const samples = Math.ceil(repeat / 2);
  const catalogs = SIZES.map((count) => catalogOf(scratch, count));
  const rows = {
    "ms to list 100 and 1,000 flow files": growth(
      await inTurns(catalogs, listCatalog, { samples, warmUps: 0 }),
      MOST,
    ),
  };
  await using server = await serve(newSite(scratch, { flows, git: true }));
  const fanOuts = (flow, options) => inTurns(SIZES, (count) => fanOut(server, flow, count), options);
  rows["ms for 100 and 1,000 items of set"] = growth(await fanOuts("set", { samples }), MOST);
  const commands = await fanOuts("run", { samples: 1, warmUps: 0 });
  rows["ms for 100 and 1,000 items of run, in worktrees"] = growth(commands, MOST);
  rows["s for those 1,000"] = bounded(commands[1] / 1000, MOST_SECONDS);
  return rows;
}
