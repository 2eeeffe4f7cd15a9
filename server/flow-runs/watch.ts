import type { Signal } from "../store/signals.ts";
import type { Core } from "./core.ts";

type Acted = (Signal & { type: "flow_runs" })["acted"];

/** `ids` is null where the client should read everything again: on connecting, or after very many changes. */
export type Change = { ids: number[] | null; waits: boolean; logs: number[]; acted: Acted };

const MOST_IDS = 200;
const MOST_ACTS = 20;
// A card is news at once; steps that merely go by can gather.
const URGENT_GAP_MS = 40;
const LOG_GAP_MS = 200;
const CALM_GAP_MS = 500;

/** What changes, gathered so that a slow client or a busy engine costs a bounded amount. */
export async function* watchChanges({ signals }: Core, abort: AbortSignal): AsyncGenerator<Change> {
  const ids = new Set<number>();
  const logs = new Set<number>();
  let acted: Acted = [];
  let waits = false;
  let missed = false;
  let sentAt = 0;
  let dueAt = Infinity;
  let timer: NodeJS.Timeout | undefined;
  let due = Promise.withResolvers<void>();

  const unsubscribe = signals.subscribe((signal) => {
    if (signal.type === "log") {
      if (logs.size < MOST_IDS) logs.add(signal.runId);
    } else if (signal.type === "missed") missed = waits = true;
    else if (signal.type !== "flow_runs") return;
    else {
      waits ||= signal.waits;
      if (ids.size <= MOST_IDS) for (const id of signal.ids) ids.add(id);
      if (acted.length < MOST_ACTS) acted.push(...signal.acted.slice(0, MOST_ACTS));
    }
    const at =
      sentAt +
      (signal.type === "log"
        ? LOG_GAP_MS
        : signal.type === "missed" || signal.waits || signal.acted.length > 0
          ? URGENT_GAP_MS
          : CALM_GAP_MS);
    if (at >= dueAt) return;
    dueAt = at;
    clearTimeout(timer);
    timer = setTimeout(() => due.resolve(), Math.max(0, at - Date.now()));
  });
  const leave = () => {
    unsubscribe();
    clearTimeout(timer);
    due.resolve();
  };
  abort.addEventListener("abort", leave);

  try {
    yield { ids: null, waits: true, logs: [], acted: [] };
    while (!abort.aborted) {
      await due.promise;
      if (abort.aborted) return;
      const change = { ids: missed || ids.size > MOST_IDS ? null : [...ids], waits, logs: [...logs], acted };
      ids.clear();
      logs.clear();
      acted = [];
      missed = waits = false;
      clearTimeout(timer);
      [sentAt, dueAt, due] = [Date.now(), Infinity, Promise.withResolvers()];
      yield change;
    }
  } finally {
    abort.removeEventListener("abort", leave);
    leave();
  }
}
