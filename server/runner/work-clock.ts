/** Measures a run's working time, which leaves out the time that it waits for a person. */
export class WorkClock {
  readonly limitMs: number;
  readonly #onLimit: () => void;
  #dueMs: number;
  #banked = 0;
  #since: number | undefined;
  #timer: NodeJS.Timeout | undefined;

  constructor(limitMs: number, onLimit: () => void) {
    this.limitMs = limitMs;
    this.#onLimit = onLimit;
    this.#dueMs = limitMs;
  }

  get ms(): number {
    return Math.round(this.#banked + (this.#since === undefined ? 0 : performance.now() - this.#since));
  }

  run(): void {
    this.pause();
    this.#since = performance.now();
    this.#timer = setTimeout(this.#onLimit, Math.max(0, this.#dueMs - this.#banked));
  }

  pause(): void {
    this.#banked = this.ms;
    this.#since = undefined;
    clearTimeout(this.#timer);
  }

  /** Leaves the time that `work` takes out of the run's. */
  async without<Result>(work: () => Promise<Result>): Promise<Result> {
    const wasRunning = this.#since !== undefined;
    this.pause();
    try {
      return await work();
    } finally {
      if (wasRunning) this.run();
    }
  }

  /** Runs `work` under a limit of its own, so that it uses up none of the run's. */
  async aside<Result>(limitMs: number, work: () => Promise<Result>): Promise<Result> {
    const left = this.#dueMs - this.ms;
    this.#allow(limitMs);
    try {
      return await work();
    } finally {
      this.#allow(left);
    }
  }

  #allow(ms: number): void {
    this.#dueMs = this.ms + ms;
    this.run();
  }
}

export function timedOut(limitMs: number): string {
  return `timed out (its timeout is ${limitMs / 1000}s)`;
}
