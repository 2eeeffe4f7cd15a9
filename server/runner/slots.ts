import PQueue from "p-queue";
import type { Store } from "../store/store.ts";

/** Someone is waiting for a proposal, or has just allowed a request; new steps can wait for those. */
export const priorities = { step: 0, orchestrator: 1, proposer: 1, allowed: 2 };

/** Bounds how many agents and commands run at once. */
export class Slots {
  readonly #store: Store;
  readonly #queue = new PQueue({ concurrency: 1 });

  constructor(store: Store) {
    this.#store = store;
  }

  /** Gives the function that frees the slot. */
  take(priority: number, signal: AbortSignal): Promise<() => void> {
    try {
      this.#queue.concurrency = this.#store.settings().concurrency;
    } catch {
      // Broken settings keep the last limit here, and fail the run itself with their own message.
    }
    return new Promise((resolve, reject) => {
      const hold = () => new Promise<void>((free) => resolve(free));
      this.#queue.add(hold, { priority, signal }).catch(reject);
    });
  }
}
