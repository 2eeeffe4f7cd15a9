import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { openApp } from "../../server/app.ts";
import { act } from "../../server/flow-runs/act.ts";
import { readLane } from "../../server/flow-runs/list-flow-runs.ts";
import { startFlowRun } from "../../server/flow-runs/start-flow-run.ts";
import { events, PG_SETTINGS_SQL, payload, question, sqliteSettings } from "../common.mjs";
import { CHAIN_LENGTHS } from "../workloads.mjs";

const person = { kind: "person", id: "bench", name: "owner", via: "api" };
const args = { id: { type: "string" } };

/** Distinct `set` steps, each of which fills a template. */
const chain = (length) =>
  Object.fromEntries(
    Array.from({ length }, (_, n) => [`work${n}`, { set: payload(`{{ steps.work${n}.runs }}`) }]),
  );

// Ordinary flow files.
const flows = {
  ...Object.fromEntries(CHAIN_LENGTHS.map((length) => [`chain-${length}`, chain(length)])),
  human: {
    before: { set: payload(0) },
    ask: { ask: question("{{ args.id }}") },
    after: { set: { ...payload(1), reply: "{{ steps.ask.result }}" } },
  },
};

/** The product as `serve` opens it, driven through the use cases that its API calls. */
export async function open({ dir, pgUrl, onStep, onAnswered }) {
  const projectDir = join(dir, "project");
  mkdirSync(join(projectDir, ".needs-you/flows"), { recursive: true });
  for (const [name, steps] of Object.entries(flows)) {
    writeFileSync(
      join(projectDir, `.needs-you/flows/${name}.yaml`),
      JSON.stringify({ description: name, args, steps }),
    );
  }
  const app = await openApp({ dataDir: join(dir, "data"), databaseUrl: pgUrl, projectDir, runner: true });

  // The runner starts a step on hearing of the commit that queued it. This listener comes after the runner's.
  const settled = events();
  app.flowRuns.on("committed", (commits) => {
    for (const { flowRun, effects } of commits) {
      const { args, step, status, outcomes } = flowRun.state;
      if (status !== "running") settled.fire(args.id);
      else if (!effects.some(({ type }) => type === "start")) continue;
      else if (step.startsWith("work")) onStep();
      else if (step === "after") onAnswered(args.id, outcomes.get("ask").result);
    }
  });

  async function untilSettled(id, action) {
    const done = settled.wait(id);
    await action();
    await done;
  }

  // What a person's card would hold: the flow run and its wait.
  const cards = new Map();
  app.flowRuns.on("committed", (commits) => {
    for (const { flowRun } of commits) {
      if (flowRun.state.wait) cards.set(flowRun.state.args.id, [flowRun.id, flowRun.state.wait.id]);
    }
  });

  const firstRow = async (sql) => (await app.db.prisma.$queryRawUnsafe(sql))[0];
  return {
    settings: () => (pgUrl ? firstRow(PG_SETTINGS_SQL) : sqliteSettings(firstRow)),
    chain: (id, total) =>
      untilSettled(id, () => startFlowRun(app, { flow: `chain-${total}`, args: { id } }, person)),
    park: (id) => untilSettled(id, () => startFlowRun(app, { flow: "human", args: { id } }, person)),
    answer(id, answer) {
      const [flowRunId, wait_id] = cards.get(id);
      return untilSettled(id, () => act(app, flowRunId, { type: "answer", wait_id, answer }, person));
    },
    async inbox(limit) {
      const { items } = await readLane(app, { lane: "needs_you", limit });
      return items.map(({ args, needs_you }) => ({ id: args.id, question: needs_you.question }));
    },
  };
}
