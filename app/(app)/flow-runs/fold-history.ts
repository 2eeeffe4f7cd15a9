import type { Role } from "@/server/engine/events.ts";
import { hasChildren } from "@/server/engine/steps.ts";
import type { HistoryItem } from "@/server/flow-runs/history.ts";
import { findStep } from "@/server/flows/find-step.ts";
import type { Flow } from "@/server/flows/flow.ts";
import { messageIn } from "./gist";

export type ItemOf<Type extends HistoryItem["type"]> = HistoryItem & { type: Type };

/** One run, from those of its events that the page holds. */
export type Run = {
  type: "run";
  id: number;
  step: string;
  role: Role;
  at?: string;
  end?: ItemOf<"run_ended">;
  /** What to say of it, where history tells that it ended with no outcome. */
  cutOff?: string;
  /** It is queued or under way. */
  live?: boolean;
};

/** Events that a run's row, or the row beside them, already tells of. */
type Folded =
  | "run_started"
  | "question_asked"
  | "run_ended"
  | "decision"
  | "moved"
  | "prerequisites_lost"
  | "budget_spent"
  | "budget_changed"
  | "limit_reached"
  | "woken"
  | "messages_taken"
  | "messages_returned"
  | "pause_settled"
  | "set_up_started";
/** `count` is the number of like events in a row that stands for several. */
export type ShownEvent = Exclude<HistoryItem, { type: Folded }> & { count?: number };

const isRequestAbove = ({ cause }: ItemOf<"wait">, before: string | undefined) =>
  cause === "permission" && before === "terminal_asked";

/** A page of history in the order that it happened, with each run's events as one row, at its end if it has one. */
export function rowsOf(newestFirst: HistoryItem[]): (Run | ShownEvent)[] {
  const rows: (Run | ShownEvent)[] = [];
  const runs = new Map<number, Run>();
  const events = newestFirst.toReversed();
  function runOf({ run_id: id, step = "", role = "step", at }: ItemOf<"run_started" | "run_ended">): Run {
    const run = runs.get(id) ?? { type: "run", id, step, role, at };
    if (!runs.has(id)) rows.push(run);
    runs.set(id, run);
    return run;
  }
  const mark = (id: number, fields: Partial<Run>) => Object.assign(runs.get(id) ?? {}, fields);

  for (const [index, event] of events.entries()) {
    const before = events[index - 1]?.type;
    switch (event.type) {
      case "run_started":
        runOf(event);
        break;
      case "run_ended": {
        // Its result is the reply to whatever people said meanwhile.
        const run = Object.assign(runOf(event), { end: event, at: event.at });
        rows.push(...rows.splice(rows.lastIndexOf(run), 1));
        break;
      }
      case "decision":
      case "moved":
      case "prerequisites_lost":
      case "budget_changed":
      case "woken":
      case "messages_taken":
      case "messages_returned":
      case "question_asked":
      case "pause_settled":
      case "set_up_started":
        break;
      case "limit_reached":
        mark(event.run_id, { cutOff: "reached a limit" });
        break;
      case "budget_spent":
        mark(event.run_id, { cutOff: "ran out of budget" });
        break;
      case "run_paused":
      case "run_waits":
      case "run_lost":
        // The event's own row says what became of the run, and when.
        mark(event.run_id, { cutOff: "started" });
        rows.push(event);
        break;
      case "terminal_asked":
        // A question or a notice is told by its wait.
        if (event.request.kind === "permission") rows.push(event);
        break;
      case "messages_delivered":
        if (event.written) rows.push(event);
        break;
      case "pause":
      case "parent_paused":
        for (const run of runs.values()) if (!run.end && run.step === event.step) run.cutOff ??= "started";
        rows.push(event);
        break;
      case "wait":
        if (before !== "permission_asked" && before !== "pause" && !isRequestAbove(event, before))
          rows.push(event);
        break;
      case "permission_allowed": {
        const last = rows.at(-1);
        if (
          last?.type === event.type &&
          last.run_id === event.run_id &&
          event.permissions &&
          last.permissions
        )
          rows[rows.length - 1] = {
            ...last,
            what: `${last.what}\n${event.what}`,
            count: (last.count ?? 1) + 1,
          };
        else rows.push(event);
        break;
      }
      case "step_ended":
        if (before === "started" || before === "step_ended") rows.push(event);
        break;
      default:
        rows.push(event);
    }
  }
  return rows;
}

const routine = new Set<ShownEvent["type"]>([
  "admitted",
  "budget_freed",
  "claim",
  "hosts_shared",
  "permission_allowed",
  "progress",
  "ready",
  "step_ended",
  "step_skipped",
]);

/** What went as it should, and says nothing about the work. */
function isRoutine(row: Run | ShownEvent, flow: Flow): boolean {
  if (row.type === "set_up_ended") return !row.failed;
  if (row.type !== "run") return routine.has(row.type);
  const { end, role, cutOff } = row;
  if (role === "save") return end?.outcome !== "failed" && !row.live;
  if (role === "proposer") return end?.outcome === "proposal";
  const step = role === "step" ? findStep(flow, row.step) : undefined;
  if (!step || hasChildren(step) || (step.kind !== "set" && step.kind !== "uses")) return false;
  if (!end) return cutOff === "started";
  return end.outcome === "result" && messageIn(end.result, step) === null;
}

export type Entry = Run | ShownEvent | { type: "routine"; rows: (Run | ShownEvent)[] };

/** Puts neighbouring routine rows into one entry. */
export function foldRoutine(rows: (Run | ShownEvent)[], flow: Flow): Entry[] {
  const entries: Entry[] = [];
  for (const row of rows) {
    const last = entries.at(-1);
    if (!isRoutine(row, flow)) entries.push(row);
    else if (last?.type === "routine") last.rows.push(row);
    else entries.push({ type: "routine", rows: [row] });
  }
  return entries;
}
