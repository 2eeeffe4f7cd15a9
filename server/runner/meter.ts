import type { AgentUsage } from "../agents/agent-task.ts";
import type { Usage } from "../engine/usage.ts";
import { type Amounts, bookSpend } from "../spending/ledger.ts";
import type { Core } from "../store/core.ts";
import type { Job } from "./job.ts";

/** Books what a run spends as it goes, so that a crash or a stop hides none of it. */
export class Meter {
  readonly #core: Core;
  readonly #job: Job;
  readonly #workedMs: () => number;
  #agent: AgentUsage = { usd: 0, tokens: 0 };
  #booked: Amounts = { usd: 0, unpriced: 0, tokens: 0, ms: 0 };
  #booking = Promise.resolve();

  constructor(core: Core, job: Job, workedMs: () => number) {
    this.#core = core;
    this.#job = job;
    this.#workedMs = workedMs;
  }

  get usage(): Usage {
    return { ...this.#agent, ms: this.#workedMs() };
  }

  hear(usage: AgentUsage): void {
    this.#agent = usage;
  }

  /** What a failed call could not book, the next one does. */
  book(): Promise<void> {
    const book = async () => {
      const { usd, tokens, ms } = this.usage;
      const last = this.#booked;
      const now = { usd: usd ?? last.usd, unpriced: usd === null ? 1 : 0, tokens, ms };
      const more = {
        usd: now.usd - last.usd,
        unpriced: now.unpriced - last.unpriced,
        tokens: tokens - last.tokens,
        ms: ms - last.ms,
      };
      if (Object.values(more).some(Boolean))
        await bookSpend(this.#core, this.#job.flowRun, this.#job.runId, more);
      this.#booked = now;
    };
    this.#booking = this.#booking.then(book, book);
    return this.#booking;
  }
}
