import { setTimeout } from "node:timers/promises";
import { readHistory } from "../../server/store/read-flow-runs.ts";
import { bringUp } from "./round.ts";
import { type Part, type Stage, setStage } from "./stage.ts";

const STEP_SECONDS = 10;
const STEPS = 2;
const FLOW_RUNS = 32;
const HANDOVERS = 20;

const stepsOf = (count: number, run: string) =>
  Object.fromEntries(Array.from({ length: count }, (_, index) => [`step${index}`, { run }]));
const site = () => ({
  flows: { waits: { steps: stepsOf(STEPS, `sleep ${STEP_SECONDS}`) }, quick: { steps: stepsOf(1, "true") } },
});

async function finish(
  { players: [server], token, store }: Stage,
  flow: string,
  count: number,
): Promise<void> {
  const headers = { authorization: `Bearer ${token}`, "content-type": "application/json" };
  for (let started = 0; started < count; started++) {
    const reply = await fetch(`${server?.url}/api/flow-runs`, {
      method: "POST",
      headers,
      body: JSON.stringify({ flow }),
    });
    if (!reply.ok) throw new Error(await reply.text());
  }
  while (await store.db.prisma.flowRun.count({ where: { status: "running" } })) await setTimeout(100);
  if (await store.db.prisma.flowRun.count({ where: { status: { not: "done" } } }))
    throw new Error("A flow run failed");
}

/** Returns the steps per second of so many workers, with four slots each, behind one server that runs nothing. */
async function measure(workers: number): Promise<number> {
  const parts: Part[] = [{ command: "serve", machine: "server", args: ["--no-runner"] }];
  for (let index = 0; index < workers; index++) parts.push({ command: "worker", machine: `${index}` });
  const stage = await setStage({ postgres: true, parts, site });
  const abandon = () => stage.close().finally(() => process.exit(1));
  process.once("SIGINT", abandon).once("SIGTERM", abandon);
  try {
    await Promise.all(stage.players.map(bringUp));
    const delays: number[] = [];
    for (let id = 1; id <= HANDOVERS; id++) {
      await finish(stage, "quick", 1);
      const [queued, started] = await readHistory(stage.store.db.prisma, id);
      if (queued && started) delays.push(started.at - queued.at);
    }
    delays.sort((a, b) => a - b);

    const began = performance.now();
    await finish(stage, "waits", FLOW_RUNS);
    const rate = (FLOW_RUNS * STEPS) / ((performance.now() - began) / 1000);
    const median = delays[HANDOVERS / 2];
    console.log(`${workers} workers: ${rate.toFixed(2)} steps/s; a run starts after ${median} ms (p50)`);
    return rate;
  } finally {
    process.off("SIGINT", abandon).off("SIGTERM", abandon);
    await stage.close();
  }
}

const one = await measure(1);
console.log(`Four workers finish ${((await measure(4)) / one).toFixed(2)} times as much as one`);
