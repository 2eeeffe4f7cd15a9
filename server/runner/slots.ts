import PQueue from "p-queue";
import type { Store } from "../store/store.ts";

/** Someone is waiting for a proposal, or has just allowed a request; new steps can wait for those. */
export const priorities = { step: 0, save: 0, orchestrator: 1, proposer: 1, allowed: 2 };

/** Bounds how many agents and commands run at once, and beside them, how many workspaces are being set up. */
export class Slots {
  readonly #store: Store;
  readonly #ownLimit: () => number | null | undefined;
  readonly #queue = new PQueue({ concurrency: 1 });
  readonly #setUps = new PQueue({ concurrency: 1 });

  /** A worker's own limit goes before that of the settings. */
  constructor(store: Store, ownLimit: () => number | null | undefined) {
    this.#store = store;
    this.#ownLimit = ownLimit;
  }

  /** Reads the limit again, and returns it. */
  resize(): number {
    try {
      this.#queue.concurrency = this.#ownLimit() ?? this.#store.settings().concurrency;
    } catch {
      // Broken settings keep the last limit here, and fail the run itself with their own message.
    }
    return this.#queue.concurrency;
  }

  async setUp<Result>(work: () => Promise<Result>, signal: AbortSignal): Promise<Result> {
    this.#setUps.concurrency = this.resize();
    const free = await hold(this.#setUps, { signal });
    return work().finally(free);
  }

  /** Returns the function that frees the slot. */
  take(priority: number, signal: AbortSignal): Promise<() => void> {
    this.resize();
    return hold(this.#queue, { priority, signal });
  }
}

function hold(queue: PQueue, options: { priority?: number; signal: AbortSignal }): Promise<() => void> {
  return new Promise((resolve, reject) => {
    queue.add(() => new Promise<void>((free) => resolve(free)), options).catch(reject);
  });
}
