import { join } from "node:path";
import { setImmediate as nextTurn } from "node:timers/promises";
import { OpenWorkflow } from "openworkflow";
import { events, PG_SETTINGS_SQL, payload, question, sqliteSettings } from "../common.mjs";

// Lists are newest first; paging back from this hand-made cursor gives the oldest.
const EPOCH_CURSOR = btoa(JSON.stringify({ createdAt: new Date(0), id: "" }));

async function connect({ store, dir, pgUrl, synchronous }) {
  if (store === "pg") {
    const backend = await (await import("openworkflow/postgres")).BackendPostgres.connect(pgUrl);
    return { backend, settings: async () => (await backend.pg.unsafe(PG_SETTINGS_SQL))[0] };
  }
  const backend = (await import("openworkflow/sqlite")).BackendSqlite.connect(join(dir, "openworkflow.db"));
  if (synchronous) backend.db.exec(`PRAGMA synchronous = ${synchronous}`);
  return { backend, settings: () => sqliteSettings((sql) => backend.db.prepare(sql).get()) };
}

export async function open(options) {
  const { tick, onStep, onAnswered } = options;
  const { backend, settings } = await connect(options);
  const ow = new OpenWorkflow({ backend });

  // handle.result() polls once a second, so watch the write that parks or ends a run instead.
  const settled = events();
  for (const method of ["completeWorkflowRun", "sleepWorkflowRun"]) {
    const write = backend[method].bind(backend);
    backend[method] = async (params) => {
      const run = await write(params);
      settled.fire(run.input.id);
      return run;
    };
  }

  const chain = ow.defineWorkflow({ name: "chain" }, async ({ input, step }) => {
    for (let n = 1; n <= input.total; n++)
      await step.run({ name: `work-${n}` }, () => {
        onStep();
        return payload(n);
      });
  });

  const human = ow.defineWorkflow({ name: "human" }, async ({ input: { id }, step }) => {
    await step.run({ name: "before" }, () => ({ ...payload(0), question: question(id) }));
    const { data } = await step.waitForSignal({ signal: `reply:${id}` });
    await step.run({ name: "after" }, () => {
      onAnswered(id, data);
      return payload(1);
    });
  });

  // Stock: one worker that polls with a fixed 100 ms to 1 s backoff.
  // With `tick`: no polling; a one-slot worker is ticked by hand as soon as there is work.
  if (!tick) await ow.newWorker({ concurrency: 50 }).start();

  async function submit(id, enqueue) {
    const done = settled.wait(id);
    await enqueue();
    if (tick) {
      const worker = ow.newWorker({ concurrency: 1 });
      while ((await worker.tick()) === 0) await nextTurn();
    }
    await done;
  }

  return {
    settings,
    chain: (id, total) => submit(id, () => chain.run({ id, total })),
    park: (id) => submit(id, () => human.run({ id })),
    answer: (id, reply) => submit(id, () => ow.sendSignal({ signal: `reply:${id}`, data: reply })),
    // "running" covers running as well as waiting; here every such run is waiting.
    async inbox(limit) {
      const runs = await backend.listWorkflowRuns({
        workflowName: "human",
        status: "running",
        limit,
        before: EPOCH_CURSOR,
      });
      return Promise.all(
        runs.data.toReversed().map(async (run) => {
          const steps = await backend.listStepAttempts({ workflowRunId: run.id });
          return {
            id: run.input.id,
            question: steps.data.find((s) => s.stepName === "before").output.question,
          };
        }),
      );
    },
  };
}
