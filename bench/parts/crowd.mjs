// How long a take waits while 200 boards are open and the engine has all the work that it can do.
import assert from "node:assert/strict";
import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Worker } from "node:worker_threads";
import { payload, percentile, timed } from "../common.mjs";
import { bounded } from "../product/figures.mjs";
import { seed } from "../product/seed.mjs";
import { copyOf, pageClient, serve } from "../product/server.mjs";

const BOARDS = 200;
const SPINNING = 50;
const TAKES_PER_REPEAT = 60;
const TAKE_GAP_MS = 40;

// It ends by itself, should the benchmark die and leave the server running.
const spin = {
  description: "Steps, as fast as they go",
  steps: { work: { set: payload(0), max_runs: 100_000, next: "work" } },
};

/** The oldest cards with a proposal, which are those that every board shows. */
async function proposals(client, count) {
  const found = [];
  for (let cursor; found.length < count; ) {
    const { items, next } = await client.board.lane.query({ lane: "needs_you", limit: 200, cursor });
    for (const {
      id,
      needs_you: { proposal },
    } of items)
      if (proposal) found.push({ id, run_id: proposal.run_id });
    assert(next, "Too few cards have a proposal.");
    cursor = next;
  }
  return found.slice(0, count);
}

export async function crowd({ seeds, scratch, repeat }) {
  const site = copyOf(scratch, await seed(seeds, { ended: 100_000, waiting: 10_000 }));
  mkdirSync(join(site.dataDir, "flows"), { recursive: true });
  writeFileSync(join(site.dataDir, "flows/spin.yaml"), JSON.stringify(spin));
  await using server = await serve(site);
  const client = pageClient(server.url, site.cookies[0]);
  const cards = await proposals(client, TAKES_PER_REPEAT * repeat);

  await using boards = new Worker(new URL("../product/boards.mjs", import.meta.url), {
    workerData: { url: server.url, cookies: site.cookies, count: BOARDS },
  });
  await once(boards, "message");
  const spinning = await Promise.all(
    Array.from({ length: SPINNING }, () => server.api("/flow-runs", { flow: "spin" })),
  );
  async function progress() {
    const flowRuns = await Promise.all(spinning.map(({ id }) => server.api(`/flow-runs/${id}`)));
    assert(flowRuns.every(({ status }) => status === "running"));
    boards.postMessage("tally");
    const [tally] = await once(boards, "message");
    const steps = flowRuns.reduce((sum, { steps }) => sum + steps.work.runs, 0);
    return { steps, ...tally, seconds: performance.now() / 1000 };
  }
  await sleep(3000);

  const before = await progress();
  const times = [];
  for (const card of cards) {
    times.push(await timed(() => client.waits.take.mutate(card)));
    await sleep(TAKE_GAP_MS);
  }
  const after = await progress();
  const rate = (name) => (after[name] - before[name]) / (after.seconds - before.seconds);
  return {
    "ms for a take, p50": bounded(percentile(times, 50)),
    "ms for a take, p99": bounded(percentile(times, 99), 50),
    "steps per second meanwhile": bounded(rate("steps")),
    "boards' requests per second meanwhile": bounded(rate("requests")),
    "ms between a board's updates meanwhile": bounded((1000 * BOARDS) / rate("changes")),
  };
}
