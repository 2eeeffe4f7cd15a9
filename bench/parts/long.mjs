// Whether a step costs more late in a long flow run than early in it.
import assert from "node:assert/strict";
import { payload, percentile, timed } from "../common.mjs";
import { growth, inTurns } from "../product/figures.mjs";
import { newSite, serve } from "../product/server.mjs";

const STEPS = 10_000;
/** History keeps whole milliseconds, and a step takes less than one. */
const WINDOW = 50;
const WINDOWS = 9;

const args = { steps: { type: "int" } };
const work = {
  set: payload("{{ steps.work.runs }}"),
  max_runs: STEPS,
  next: [{ when: "steps.work.runs < args.steps", to: "work" }, { to: "end" }],
};
const distinct = (length) => ({
  steps: Object.fromEntries(Array.from({ length }, (_, n) => [`s${n}`, { set: { n: `{{ ${n} }}` } }])),
});
const flows = {
  of300: distinct(300),
  of3000: distinct(3000),
  plain: { args, steps: { work } },
  heavy: { args, steps: { first: { run: "head -c 5000000 /dev/zero | tr '\\0' x" }, work } },
};

async function stepEnds(server, id) {
  const ends = [];
  for (let cursor = "0"; cursor; ) {
    const { items, next_cursor } = await server.api(`/flow-runs/${id}/history?limit=1000&cursor=${cursor}`);
    for (const { type, step, at } of items)
      if (type === "run_ended" && step === "work") ends.push(new Date(at).getTime());
    cursor = next_cursor;
  }
  assert.equal(ends.length, STEPS);
  return ends;
}

function msPerStep(ends, from) {
  const times = Array.from({ length: WINDOWS }, (_, index) => from + index * WINDOW).map(
    (start) => (ends[start + WINDOW] - ends[start]) / WINDOW,
  );
  return percentile(times, 50);
}

async function msPerDistinctStep(server, length) {
  const { started_at, since } = await server.api(`/flow-runs/${await server.finish(`of${length}`)}`);
  return (new Date(since) - new Date(started_at)) / length;
}

export async function long({ scratch, repeat }) {
  await using server = await serve(newSite(scratch, { flows }));
  await server.finish("plain", { steps: 3000 });
  const short = await server.finish("plain", { steps: 10 });
  const [plain, heavy] = [
    await server.finish("plain", { steps: STEPS }),
    await server.finish("heavy", { steps: STEPS }),
  ];
  const [plainEnds, heavyEnds] = [await stepEnds(server, plain), await stepEnds(server, heavy)];
  const early = msPerStep(plainEnds, 9);
  const late = (ends) => msPerStep(ends, STEPS - 1 - WINDOW * WINDOWS);
  const reads = await inTurns([short, plain], (id) => timed(() => server.api(`/flow-runs/${id}`)), {
    samples: repeat * 5,
  });
  const perStep = await inTurns([300, 3000], (length) => msPerDistinctStep(server, length), {
    samples: repeat,
  });
  return {
    "ms per step, in flows of 300 and of 3,000 distinct steps": growth(perStep, 1.5),
    "ms per step, from the 10th and up to the 10,000th": growth([early, late(plainEnds)], 1.5),
    "the same, the late ones after a 5 MB result": growth([early, late(heavyEnds)], 1.5),
    "ms to read a flow run of 10 and of 10,000 steps": growth(reads, 1.5),
  };
}
