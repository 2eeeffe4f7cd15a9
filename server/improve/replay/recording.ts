import { isActionName } from "../../engine/actions.ts";
import type { ActionInput, EventOf, HistoryEvent, Role, WaitTimedOut } from "../../engine/events.ts";
import { type Cause, causes } from "../../engine/waits.ts";

export type RecordedRun = {
  /** Permissions and budgets that it waited for on its way. They belong to the run, wherever it is replayed. */
  waits: EventOf<"wait">[];
  ending: EventOf<"run_ended" | "run_lost" | "ready" | "go_to">;
};

/** `action` is missing for a wait that is still open. `ms` is how long it waited. */
type RecordedWait = { action?: ActionInput | WaitTimedOut; since: number; ms: number };

const runKey = (role: Role | undefined, step: string | undefined) => `${role} ${step}`;
// An approval comes before whichever step is first.
const waitKey = (cause: Cause, step: string) => (cause === "approval" ? cause : `${cause} ${step}`);

/** A history's results and answers, handed out by step and occurrence. */
export class Recording {
  /** The run that was under way when the flow run was stopped, or still is. */
  readonly unfinished: { waits: EventOf<"wait">[]; stopped: boolean } | undefined;
  readonly #runs = new Map<string, RecordedRun[]>();
  readonly #waits = new Map<string, RecordedWait[]>();

  constructor(history: HistoryEvent[]) {
    let waits: EventOf<"wait">[] = [];
    let open: RecordedWait | undefined;
    let stopped = false;
    for (const [index, event] of history.entries()) {
      const next = history[index + 1];
      const interrupts = event.type === "run_lost" && next?.type === "wait" && next.cause === "interrupted";
      if ((event.type === "run_ended" || event.type === "ready" || interrupts) && event.role !== "proposer") {
        add(this.#runs, runKey(event.role, event.step), { waits, ending: event });
        waits = [];
      } else if (event.type === "go_to" && event.left) {
        add(this.#runs, runKey(event.left.role, event.left.step), { waits, ending: event });
        waits = [];
      } else if (event.type === "wait") {
        // A request for a host follows its run's failure.
        const before = history[index - 1]?.type;
        const isForHost = before === "run_ended" || before === "hosts_shared";
        if (before === "question_asked" || (causes[event.cause].withinRun && !isForHost)) waits.push(event);
        else open = add(this.#waits, waitKey(event.cause, event.step), { since: event.at, ms: 0 });
      } else if (event.type === "wait_timed_out" || (event.type !== "propose" && isActionName(event.type))) {
        if (open) Object.assign(open, { action: event, ms: event.at - open.since });
        else stopped = event.type === "stop";
        open = undefined;
      }
    }
    const goesOn = !open && history.at(-1)?.type !== "ended";
    this.unfinished = stopped || goesOn ? { waits, stopped } : undefined;
    for (const list of [...this.#runs.values(), ...this.#waits.values()]) list.reverse();
  }

  nextRun(role: Role, step: string): RecordedRun | undefined {
    return this.#runs.get(runKey(role, step))?.pop();
  }

  nextWait(cause: Cause, step: string): RecordedWait | undefined {
    return this.#waits.get(waitKey(cause, step))?.pop();
  }
}

function add<Item>(lists: Map<string, Item[]>, key: string, item: Item): Item {
  const list = lists.get(key) ?? [];
  lists.set(key, list);
  list.push(item);
  return item;
}
