import type { Effect, HistoryEvent } from "../engine/events.ts";
import { hasEnded, type Progress, type State } from "../engine/state.ts";
import type { Flow } from "../flows/flow.ts";
import type { SqlTransaction } from "./database.ts";

export const lanes = ["queued", "running", "needs_you", "ended"] as const;
export type Lane = (typeof lanes)[number];

/** What is fixed when a flow run starts. */
export type FlowRunOrigin = {
  projectId: number;
  name: string;
  flow: Flow;
  flowHash: string;
  startedBy: string | null;
  parentId: number | null;
  parentRunId: number | null;
  ancestors: number[];
  isolated: boolean;
};

/** A flow run without its steps' outcomes, which may be large. */
export type FlowRunHead = FlowRunOrigin & {
  id: number;
  createdAt: number;
  version: number;
  since: number;
  state: Omit<State, "outcomes">;
};

export type FlowRun = FlowRunHead & { state: State };

/** The transitions of one flow run that share a commit, and the flow run after them. */
export type Commit = { flowRun: FlowRun; events: HistoryEvent[]; effects: Effect[] };

/** Writes whatever else must be on disk exactly when these commits are. */
export type CommitHook = (tx: SqlTransaction, commits: Commit[]) => Promise<void> | void;

export function laneOf(state: Progress): Lane {
  if (hasEnded(state)) return "ended";
  if (state.wait) return "needs_you";
  return state.run?.phase === "queued" ? "queued" : "running";
}

export function isBusy({ run, wait }: Progress): boolean {
  return (run !== null && run.phase !== "parked") || wait?.proposer !== undefined;
}
