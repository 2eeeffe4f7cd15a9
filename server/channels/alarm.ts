import type { Store } from "../store/store.ts";

/** On PostgreSQL, other servers write rows that this one does not hear of, and may die with them. */
const SWEEP_MS = 30_000;
/** A timer stands still while the machine sleeps, so one that is set is checked against the clock. */
const LONGEST_MS = 60_000;
const AFTER_ERROR_MS = 5000;

/** Runs `work` when rung and at the time that it last gave, one run at a time. With no time, it rests. */
export class Alarm {
  readonly #store: Store;
  readonly #work: () => Promise<Date | null | undefined>;
  #timer: NodeJS.Timeout | undefined;
  #running: Promise<void> | undefined;
  #rung = false;
  #closed = false;

  constructor(store: Store, work: () => Promise<Date | null | undefined>) {
    this.#store = store;
    this.#work = work;
  }

  ring(): void {
    if (this.#closed) return;
    this.#rung = true;
    this.#running ??= this.#run();
  }

  async close(): Promise<void> {
    this.#closed = true;
    await this.#running;
    clearTimeout(this.#timer);
  }

  async #run(): Promise<void> {
    let at = Infinity;
    while (this.#rung && !this.#closed) {
      this.#rung = false;
      try {
        at = (await this.#work())?.getTime() ?? Infinity;
      } catch (error) {
        this.#store.logger.error({ err: error }, "Timed work failed, and will be tried again");
        at = Date.now() + AFTER_ERROR_MS;
      }
    }
    this.#running = undefined;
    this.#set(this.#store.db.dialect === "postgres" ? Math.min(at, Date.now() + SWEEP_MS) : at);
  }

  #set(at: number): void {
    clearTimeout(this.#timer);
    if (at === Infinity) return;
    const check = () => (Date.now() >= at ? this.ring() : this.#set(at));
    this.#timer = setTimeout(check, Math.max(0, Math.min(at - Date.now(), LONGEST_MS))).unref();
  }
}
