import type { FlowRunStore } from "./flow-run-store.ts";
import type { Signals } from "./signals.ts";
import type { Store } from "./store.ts";

/** What every use case works on. */
export type Core = Store & {
  flowRuns: FlowRunStore;
  signals: Signals;
  /** The project that `serve` was started in, for requests that name none. */
  defaultProjectId: number | undefined;
};
