import type { Core } from "../store/core.ts";
import type { FlowRun } from "../store/flow-run.ts";
import { localSignals, type Signals } from "../store/signals.ts";
import { type Job, jobsAfter } from "./jobs.ts";
import { findUnfinished } from "./recovery.ts";
import type { Report } from "./report.ts";

/** The runner, as its queue sees it. */
export type QueueConsumer = {
  /** Whether it starts runs now. */
  active(): boolean;
  /** It starts no runs, and has none under way. */
  resting(): boolean;
  /** The jobs of the runs that are under way here. */
  underWay(): Job[];
  has(runId: number): boolean;
  /** `running` counts the runs that hold a slot or are about to want one. */
  load(): { slots: number; running: number };
  /** Does a job that follows from this very commit of `flowRun`, and so needs to read nothing. */
  perform(job: Job, flowRun: FlowRun): void;
  /** Reads the flow runs of these jobs, and does them. */
  performAll(jobs: Job[]): Promise<void>;
  /** Ends every run here, with no report. */
  dropAll(): Promise<void>;
  track(task: Promise<unknown>): void;
  report: Report;
};

/** Carries the jobs of each commit to a runner. */
export type Queue = {
  worker(): { name: string; concurrency: number | null } | undefined;
  /** The runner begins to start runs. Hands it the jobs that were left. */
  open(): Promise<void>;
  /** The runner may have room for more. */
  offer(): void;
  /** The runner has nothing under way, and starts nothing until `open`. */
  rest(): Promise<void>;
  close(): Promise<void>;
};

export type QueueMaker = (core: Core, runner: QueueConsumer) => Queue;

/** How this process receives and shares the work on its database. */
export type Sharing = { signals: Signals; makeQueue: QueueMaker; close(): Promise<void> };

export function workAlone(): Sharing {
  return { signals: localSignals(), makeQueue: localQueue, async close() {} };
}

/** With one process, jobs go straight to the runner. After a crash they are found again from the flow runs. */
const localQueue: QueueMaker = (core, runner) => {
  core.flowRuns.on("committed", (commits) => {
    for (const commit of commits) for (const job of jobsAfter(commit)) runner.perform(job, commit.flowRun);
  });
  return {
    worker: () => undefined,
    open: async () => runner.performAll((await findUnfinished(core)).map(({ job }) => job)),
    offer() {},
    async rest() {},
    async close() {},
  };
};
