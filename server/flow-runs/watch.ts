import { setTimeout as sleep } from "node:timers/promises";
import { LRUCache } from "lru-cache";
import type { Signal, Signals } from "../store/signals.ts";
import type { Viewer } from "../store/visibility.ts";

type Acted = (Signal & { type: "flow_runs" })["acted"];

/**
 * `ids` is null where the client should read everything again: on connecting, or after very many changes.
 * `waits` is whether a card came, went or changed.
 */
export type Change = { ids: number[] | null; waits: boolean; logs: number[]; acted: Acted };

const EVERYTHING: Change = { ids: null, waits: true, logs: [], acted: [] };
const MAX_IDS = 200;
const MAX_ACTS = 20;
// A change to a card is sent at once, while steps' progress is batched.
const GAP_MS = { urgent: 40, log: 200, calm: 500 };
// Each board that hears of a change reads again. So boards are told one after another, each on a timer that
// starts when the last has fired: the busier the server is, the slower they come, and an action never queues behind many.
const STAGGER_MS = 3;

function merge(a: Change | undefined, b: Change): Change {
  if (!a) return b;
  const ids = a.ids && b.ids && [...new Set([...a.ids, ...b.ids])];
  return {
    ids: ids && ids.length <= MAX_IDS ? ids : null,
    waits: a.waits || b.waits,
    logs: [...new Set([...a.logs, ...b.logs])].slice(0, MAX_IDS),
    acted: [...a.acted, ...b.acted].slice(0, MAX_ACTS),
  };
}

/** Tells open boards what has changed, at a cost that stays bounded however busy the engine is. */
export class Watchers {
  readonly #watchers = new Map<(change: Change) => void, Viewer>();
  /** An answer may be older than changes that no board has been told of, since that news is still to come. */
  readonly #reads = new LRUCache<string, Promise<unknown>>({ max: 200, ttl: 1000 });
  #gathered: Change | undefined;
  #sentAt = 0;
  #dueAt = Infinity;
  #timer: NodeJS.Timeout | undefined;
  #telling = false;

  constructor(signals: Signals) {
    signals.subscribe((signal) => this.#onSignal(signal));
  }

  /** Boards that ask the same thing about the same moment share one read. */
  share<Value>(key: unknown, read: () => Promise<Value>): Promise<Value> {
    if (this.#watchers.size < 2) return read();
    const name = JSON.stringify(key);
    const reading = this.#reads.get(name) ?? read();
    this.#reads.set(name, reading, { noUpdateTTL: true });
    return reading as Promise<Value>;
  }

  async *watch(abort: AbortSignal, viewer?: Viewer): AsyncGenerator<Change> {
    let pending: Change | undefined = EVERYTHING;
    let wake = () => {};
    const tell = (change: Change) => {
      pending = merge(pending, change);
      wake();
    };
    const leave = () => {
      this.#watchers.delete(tell);
      wake();
    };
    this.#reads.clear();
    this.#watchers.set(tell, viewer);
    abort.addEventListener("abort", leave);
    try {
      while (!abort.aborted) {
        const change: Change | undefined = pending;
        pending = undefined;
        if (change) yield change;
        else
          await new Promise<void>((resolve) => {
            wake = resolve;
          });
      }
    } finally {
      abort.removeEventListener("abort", leave);
      leave();
    }
  }

  #onSignal(signal: Signal): void {
    if (this.#watchers.size === 0) return;
    if (signal.type === "missed") this.#gather(EVERYTHING, GAP_MS.urgent);
    else if (signal.type === "log")
      this.#gather({ ids: [], waits: false, logs: [signal.runId], acted: [] }, GAP_MS.log);
    else if (signal.type === "private") {
      this.#reads.clear();
      for (const [tell, viewer] of this.#watchers)
        if (viewer === signal.memberId) tell({ ids: signal.ids, waits: true, logs: [], acted: [] });
    } else if (signal.type === "flow_runs") {
      const { ids, waits, acted } = signal;
      // Whoever acted reads again without waiting to be told.
      if (acted.length > 0) this.#reads.clear();
      this.#gather({ ids, waits, logs: [], acted }, waits || acted.length > 0 ? GAP_MS.urgent : GAP_MS.calm);
    }
  }

  #gather(change: Change, gapMs: number): void {
    this.#gathered = merge(this.#gathered ?? { ids: [], waits: false, logs: [], acted: [] }, change);
    if (this.#sentAt + gapMs >= this.#dueAt) return;
    this.#dueAt = this.#sentAt + gapMs;
    this.#schedule();
  }

  #schedule(): void {
    if (this.#telling || !this.#gathered) return;
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#send(), Math.max(0, this.#dueAt - Date.now())).unref();
  }

  async #send(): Promise<void> {
    const change = this.#gathered ?? EVERYTHING;
    [this.#gathered, this.#sentAt, this.#dueAt] = [undefined, Date.now(), Infinity];
    this.#reads.clear();
    this.#telling = true;
    for (const tell of [...this.#watchers.keys()]) {
      tell(change);
      await sleep(STAGGER_MS, undefined, { ref: false });
    }
    this.#telling = false;
    this.#schedule();
  }
}
