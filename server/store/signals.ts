import { EventEmitter } from "node:events";

export type ChangesQuery = { read: "diff" | "totals"; flowRunId: number; before?: string; after?: string };

/** A hint that something has changed. It is small, and the database stays the truth. */
export type Signal =
  /** `waits` is whether a card came, went or changed. `acted` names what people did. */
  | {
      type: "flow_runs";
      ids: number[];
      waits: boolean;
      acted: { flow_run_id: number; action: string; by: string; by_id: string }[];
    }
  /** Flow runs that only this member may see have changed. */
  | { type: "private"; memberId: string; ids: number[] }
  | { type: "log"; flowRunId: number; runId: number }
  /** Signals may have been lost, so anything may have changed. */
  | { type: "missed" }
  | { type: "access"; memberId: string }
  | { type: "queued"; queue: string }
  | { type: "workers" }
  /** A backup is about to be restored: every process closes the database, and opens it again. */
  | { type: "restore" }
  | { type: "asked"; key: string; workerId: number; query: ChangesQuery }
  | { type: "replied"; key: string };

export type Signals = {
  publish(signal: Signal): void;
  /** Returns the function that unsubscribes. */
  subscribe(listener: (signal: Signal) => void): () => void;
};

export function localSignals(): Signals {
  const emitter = new EventEmitter<{ signal: [Signal] }>().setMaxListeners(0);
  return {
    publish: (signal) => emitter.emit("signal", signal),
    subscribe(listener) {
      emitter.on("signal", listener);
      return () => emitter.off("signal", listener);
    },
  };
}
