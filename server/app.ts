import { channels } from "./channels/channels.ts";
import { Outbox } from "./channels/outbox/outbox.ts";
import type { Core } from "./flow-runs/core.ts";
import { auditDeeds, signalOf } from "./flow-runs/deeds.ts";
import { raiseBudgets } from "./flow-runs/ledger.ts";
import { rememberAnswers } from "./flow-runs/past-answers.ts";
import { addProject } from "./flow-runs/projects.ts";
import { Runner } from "./runner/runner.ts";
import { FlowRunStore } from "./store/flow-run-store.ts";
import { openStore, type StorePlace } from "./store/open-store.ts";
import { localSignals } from "./store/signals.ts";

export type App = Core & { runner: Runner; outbox: Outbox; close(): Promise<void> };

export type AppOptions = StorePlace & {
  projectDir?: string;
  /** Without it, queued runs wait for the background route. */
  runner: boolean;
};

/** Puts the product together, less its HTTP server. */
export async function openApp(options: AppOptions): Promise<App> {
  const store = await openStore(options);
  try {
    const project =
      options.projectDir === undefined ? undefined : await addProject(store, options.projectDir);
    const flowRuns = new FlowRunStore(store.db);
    const signals = localSignals();
    const core: Core = { ...store, flowRuns, signals, defaultProjectId: project?.id };
    flowRuns.hooks.push(auditDeeds, raiseBudgets, rememberAnswers);
    flowRuns.on("committed", (commits) => signals.publish(signalOf(commits)));

    const outbox = new Outbox(core, channels);
    const runner = new Runner(core);
    if (options.runner) await runner.start();
    return {
      ...core,
      runner,
      outbox,
      async close() {
        await runner.close();
        await flowRuns.idle();
        await outbox.close();
        await store.db.close();
      },
    };
  } catch (error) {
    await store.db.close();
    throw error;
  }
}
