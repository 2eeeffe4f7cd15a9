import type { Core } from "../store/core.ts";
import { localSignals, type Signals } from "../store/signals.ts";
import { type Call, findUnfinished } from "./recovery.ts";
import type { Report } from "./report.ts";

/** The runner, as its queue sees it. */
export type Taker = {
  /** Whether it starts runs now. */
  active(): boolean;
  /** It starts no runs, and has none under way. */
  resting(): boolean;
  /** The runs that are under way here. */
  calls(): Call[];
  has(runId: number): boolean;
  /** `running` counts the runs that hold a slot or are about to want one. */
  load(): { slots: number; running: number };
  /** Does whatever is due for these runs. It may be told of one any number of times. */
  attend(calls: Call[]): Promise<void>;
  /** Ends every run here, with no report. */
  dropAll(): Promise<void>;
  track(task: Promise<unknown>): void;
  report: Report;
};

/** How runs get from the commit that queues them to a runner. */
export type Queue = {
  /** Other processes take from it too, so a commit's runs are not simply this process's own. */
  shared: boolean;
  worker(): { name: string; concurrency: number | null } | undefined;
  /** The runner begins to start runs. Hands it those that were left. */
  open(): Promise<void>;
  /** The runner may have room for more. */
  offer(): void;
  /** The runner has nothing under way, and starts nothing until `open`. */
  rest(): Promise<void>;
  close(): Promise<void>;
};

export type QueueMaker = (core: Core, taker: Taker) => Queue;

/** How this process hears of, and shares, the work on its database. */
export type Sharing = { signals: Signals; makeQueue: QueueMaker; close(): Promise<void> };

export function workAlone(): Sharing {
  return { signals: localSignals(), makeQueue: localQueue, async close() {} };
}

/** With one process, the flow runs' own rows are the queue: a commit wakes the runner, and they are read only to recover. */
const localQueue: QueueMaker = (core, taker) => ({
  shared: false,
  worker: () => undefined,
  open: async () => taker.attend(await findUnfinished(core)),
  offer() {},
  async rest() {},
  async close() {},
});
