import { Passes } from "../passes.ts";
import type { Store } from "./store.ts";

/** On PostgreSQL, other servers write rows that this one does not hear of, and may die with them. */
const SWEEP_MS = 30_000;
/** A timer stands still while the machine sleeps, so one that is set is checked against the clock. */
const LONGEST_MS = 60_000;
const AFTER_ERROR_MS = 5000;

/** Runs `work` on `ring()` and at the time that `work` last returned, one run at a time. No time means no timer. */
export class Alarm {
  readonly #store: Store;
  readonly #work: () => Promise<Date | null | undefined>;
  #timer: NodeJS.Timeout | undefined;
  readonly #passes = new Passes<null>();
  #closed = false;

  constructor(store: Store, work: () => Promise<Date | null | undefined>) {
    this.#store = store;
    this.#work = work;
  }

  ring(): void {
    void this.#passes.request(null, () => this.#run());
  }

  async close(): Promise<void> {
    this.#closed = true;
    await this.#passes.idle();
    clearTimeout(this.#timer);
  }

  async #run(): Promise<void> {
    if (this.#closed) return;
    const at = await this.#work().then(
      (next) => next?.getTime() ?? Infinity,
      (err) => {
        this.#store.logger.error({ err }, "Timed work failed, and will be tried again");
        return Date.now() + AFTER_ERROR_MS;
      },
    );
    this.#set(this.#store.db.dialect === "postgres" ? Math.min(at, Date.now() + SWEEP_MS) : at);
  }

  #set(at: number): void {
    clearTimeout(this.#timer);
    if (at === Infinity) return;
    const check = () => (Date.now() >= at ? this.ring() : this.#set(at));
    this.#timer = setTimeout(check, Math.max(0, Math.min(at - Date.now(), LONGEST_MS))).unref();
  }
}
