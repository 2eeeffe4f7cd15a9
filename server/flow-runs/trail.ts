import { LRUCache } from "lru-cache";
import type { Changes } from "../engine/events.ts";
import { hasChildren } from "../engine/steps.ts";
import { findStep } from "../flows/find-step.ts";
import type { Flow } from "../flows/flow.ts";
import type { Core } from "../store/core.ts";
import type { FlowRunHead } from "../store/flow-run.ts";
import { type HistoryItem, readHistoryPage } from "./history.ts";

const ROUNDS_KEPT = 200;

/** A summary of history up to the event `seq`. */
type Walk = {
  seq: number;
  at: string | null;
  /** The step at `at` has ended, so the next event at that same step is a loop. */
  left: boolean;
  moves: Map<string, { from: string; to: string }>;
  /** The steps whose last run failed, in the order of those failures. */
  failed: Set<string>;
  /** The last run of each step that has children. */
  fanOuts: Map<string, number>;
  /** The runs that changed files. */
  rounds: { number: number; run_id: number; step: string; changes: Changes }[];
};

const start: Walk = {
  seq: 0,
  at: null,
  left: false,
  moves: new Map(),
  failed: new Set(),
  fanOuts: new Map(),
  rounds: [],
};

// History only grows, so a page that follows a long flow run has each event read once.
const walks = new WeakMap<Core, LRUCache<number, Walk>>();

export async function walkHistory(core: Core, { id, flow, state }: FlowRunHead): Promise<Walk> {
  const known = walks.get(core) ?? new LRUCache({ max: 100 });
  walks.set(core, known);
  const walk = structuredClone(known.get(id) ?? start);
  for (let more = walk.seq < state.seq; more; ) {
    const { items, next_cursor } = await readHistoryPage(core, { id, after: walk.seq, limit: 500 });
    for (const event of items) pass(walk, event, flow);
    more = next_cursor !== null && walk.seq < state.seq;
  }
  known.set(id, structuredClone(walk));
  return walk;
}

/** The way that a flow run took through its flow, and the runs that changed files on it. */
export async function readTrail(core: Core, id: number) {
  const head = await core.flowRuns.head(id);
  const { state } = head;
  const walk = await walkHistory(core, head);
  // A queued run is not in history yet.
  if (state.run && walk.seq === state.seq) arrive(walk, placeOf(state.run));
  return {
    moves: [...walk.moves.values()],
    failed: [...walk.failed],
    rounds: walk.rounds,
    /** The event that holds the flow run's last result. */
    result_seq: (state.lastResult === undefined ? undefined : state.steps.get(state.lastResult)?.seq) ?? null,
  };
}

const placeOf = ({ role, step = "" }: { role?: string; step?: string }) =>
  role === "orchestrator" ? role : role === "save" ? "end" : step;

function arrive(walk: Walk, to: string): void {
  const from = walk.at;
  if (from !== null && (from !== to || walk.left)) walk.moves.set(`${from} ${to}`, { from, to });
  walk.at = to;
  walk.left = false;
}

function pass(walk: Walk, event: HistoryItem, flow: Flow): void {
  walk.seq = event.seq;
  if (event.type === "ended" && event.status !== "stopped") {
    arrive(walk, event.status === "done" ? "end" : "fail");
  } else if (event.type === "wait" && (event.cause === "question" || event.cause === "run_limit")) {
    arrive(walk, event.step);
  } else if (event.type === "step_skipped" || (event.type === "step_ended" && walk.at !== null)) {
    arrive(walk, event.step);
    walk.left = true;
  } else if ((event.type === "run_started" || event.type === "run_ended") && event.role !== "proposer") {
    const step = placeOf(event);
    arrive(walk, step);
    walk.failed.delete(step);
    const definition = event.role === "step" ? findStep(flow, step) : undefined;
    if (definition && hasChildren(definition)) {
      walk.fanOuts.delete(step);
      walk.fanOuts.set(step, event.run_id);
    }
    if (event.type === "run_started") return;
    walk.left = event.outcome !== "question";
    if (event.outcome === "failed") walk.failed.add(step);
    if (!event.changes?.files) return;
    const number = (walk.rounds.at(-1)?.number ?? 0) + 1;
    walk.rounds.push({ number, run_id: event.run_id, step, changes: event.changes });
    if (walk.rounds.length > ROUNDS_KEPT) walk.rounds.shift();
  }
}
