import type { Effect, HistoryEvent } from "../engine/events.ts";
import { hasEnded, type Progress, type State, waitingOf } from "../engine/state.ts";
import type { Flow } from "../flows/flow.ts";
import type { SqlTransaction } from "./database.ts";

export const openLanes = ["backlog", "queued", "running", "needs_you", "in_review"] as const;
export const lanes = [...openLanes, "ended"] as const;
export type Lane = (typeof lanes)[number];

/** SQL for the flow runs that have not ended. Unlike `<> 'ended'`, it can use the index of lanes. */
export const IS_OPEN = `"lane" IN (${openLanes.map((lane) => `'${lane}'`).join(", ")})`;

/** What a flow run is. */
export type Origin =
  | { type: "start" }
  /** An outside agent's request to save a flow file, which only an admin may allow. */
  | { type: "save" }
  /** A live trial of an edited flow. */
  | { type: "trial" }
  /** A session in a person's own terminal. */
  | { type: "terminal" }
  /** `index` is its place among the children of its parent's run. */
  | { type: "child"; index: number; trial?: true };

/** The `projectId` of a terminal session, which belongs to no folder on the server. */
export const NO_PROJECT = 0;

/** Reads the column, which is null for an ordinary start. */
export function originIn({ origin }: { origin: string | null }): Origin {
  return origin ? JSON.parse(origin) : { type: "start" };
}

/** Whether this is a live trial, or below one. It must never push. */
export function isTrial({ origin }: { origin: Origin }): boolean {
  return origin.type === "trial" || (origin.type === "child" && origin.trial === true);
}

/** What is fixed when a flow run starts. */
export type FlowRunIdentity = {
  projectId: number;
  name: string;
  origin: Origin;
  flow: Flow;
  flowHash: string;
  startedBy: string | null;
  parentId: number | null;
  parentRunId: number | null;
  ancestors: number[];
  isolated: boolean;
};

/** A flow run without its steps' outcomes, which may be large. */
export type FlowRunHead = FlowRunIdentity & {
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

/** The flow run at the top of its family. */
export function topIdOf({ id, ancestors }: FlowRunHead): number {
  return ancestors[0] ?? id;
}

export function laneOf(state: Progress): Lane {
  if (hasEnded(state)) return "ended";
  if (state.wait) return "needs_you";
  if (state.backlog) return "backlog";
  if (waitingOf(state)?.for === "forge") return "in_review";
  const { run } = state;
  return run?.held || run?.refused || state.pausedAbove || (run?.phase === "queued" && !run.settingUp)
    ? "queued"
    : "running";
}

export function isBusy({ run, wait }: Progress): boolean {
  return (run !== null && run.phase !== "parked") || wait?.proposer !== undefined;
}

/** When the flow run must be looked at again, whatever else happens. */
export function dueAt(state: Progress): number | undefined {
  return hasEnded(state)
    ? undefined
    : (state.wait?.deadline ?? state.backlog?.until ?? waitingOf(state)?.until);
}

export function eventsOfPeople(commits: Commit[]) {
  const found: { flowRun: FlowRun; event: HistoryEvent; actorId: string }[] = [];
  for (const { flowRun, events } of commits)
    for (const event of events) if (event.actor_id) found.push({ flowRun, event, actorId: event.actor_id });
  return found;
}
