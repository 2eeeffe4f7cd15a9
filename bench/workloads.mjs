// Each workload takes (engine, probe) and returns named numbers. Each checks the work was done.
import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { inFlight, percentile, question, timed } from "./common.mjs";

export const CHAIN_LENGTHS = [10, 200];
const WIDTH = 50;
const INBOX_SIZE = 50;

async function memoryMb() {
  await sleep(500);
  globalThis.gc();
  await sleep(200);
  const { rss, heapUsed } = process.memoryUsage();
  return { rss: rss / 2 ** 20, heap: heapUsed / 2 ** 20 };
}

async function warmUp(engine, probe) {
  await inFlight(100, WIDTH, (i) => engine.chain(`warm-${i}`, 10));
  probe.stepTimes.length = 0;
}

const inbox = (waiting) => async (engine, probe) => {
  // The oldest runs are parked first and apart, so that the right answer is known.
  await inFlight(INBOX_SIZE, WIDTH, (i) => engine.park(`old-${i}`));
  await sleep(20);
  await inFlight(waiting - INBOX_SIZE, WIDTH, (i) => engine.park(`new-${i}`));
  await probe.analyze();
  await sleep(200);
  const times = [];
  for (let i = 0; i < 15; i++) {
    let rows;
    times.push(await timed(async () => (rows = await engine.inbox(INBOX_SIZE))));
    assert.equal(new Set(rows.map((row) => row.id)).size, INBOX_SIZE);
    for (const row of rows)
      assert(row.id.startsWith("old-") && row.question === question(row.id), JSON.stringify(row));
  }
  return { listMs: percentile(times, 50) };
};

const throughput = (runs, length) => async (engine, probe) => {
  // The rivals build their workflows as they open. We read a flow's file when it is first started.
  await engine.chain("first", length);
  await warmUp(engine, probe);
  const ms = await timed(() => inFlight(runs, WIDTH, (i) => engine.chain(`run-${i}`, length)));
  assert.equal(probe.stepTimes.length, runs * length);
  return { stepsPerSecond: (runs * length) / (ms / 1000) };
};

export const workloads = {
  w1a: throughput(200, 10),
  w1c: throughput(WIDTH, 200),

  // First step's start to last step's start, so a worker's pick-up delay is not spread over the steps.
  async w1b(engine, probe) {
    await warmUp(engine, probe);
    const wholeRunMs = await timed(() => engine.chain("long", 200));
    assert.equal(probe.stepTimes.length, 200);
    return { msPerStep: (probe.stepTimes[199] - probe.stepTimes[0]) / 199, wholeRunMs };
  },

  async w2(engine, probe) {
    await inFlight(1000, WIDTH, (i) => engine.park(`run-${i}`));
    await probe.analyze();
    await memoryMb();
    const times = [];
    for (let i = 0; i < 200; i++) {
      const id = `run-${i * 5}`;
      const start = performance.now();
      await engine.answer(id, `yes-${id}`);
      const { at, reply } = probe.answered.get(id);
      assert.equal(reply, `yes-${id}`);
      times.push(at - start);
    }
    return {
      p50Ms: percentile(times, 50),
      p99Ms: percentile(times, 99),
    };
  },

  // The first thousand pay for compiled code and caches; the second show what a wait holds.
  async memory(engine) {
    await inFlight(1000, WIDTH, (i) => engine.park(`first-${i}`));
    const before = await memoryMb();
    await inFlight(1000, WIDTH, (i) => engine.park(`second-${i}`));
    const after = await memoryMb();
    return { heapMb: after.heap - before.heap, rssMb: after.rss - before.rss };
  },

  w3: inbox(10000),
};
