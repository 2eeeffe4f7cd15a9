import type { AgentUsage } from "../agents/agent-task.ts";
import { noUsage, type Usage } from "../engine/usage.ts";
import type { Core } from "../store/core.ts";
import { bookSpend, spendOf } from "../store/ledger.ts";
import type { RunJob } from "./jobs.ts";
import type { Ending } from "./run-context.ts";

/** Books what a run spends as it goes, so that a crash or a stop hides none of it. */
export class Meter {
  readonly #core: Core;
  readonly #job: RunJob;
  readonly #workedMs: () => number;
  #agent: AgentUsage = { usd: 0, tokens: 0 };
  #uncounted = 0;
  #booked = { ...spendOf(noUsage), uncounted: 0 };
  #booking = Promise.resolve();

  constructor(core: Core, job: RunJob, workedMs: () => number) {
    this.#core = core;
    this.#job = job;
    this.#workedMs = workedMs;
  }

  get usage(): Usage {
    return { ...this.#agent, ms: this.#workedMs() };
  }

  update(usage: AgentUsage): void {
    this.#agent = usage;
  }

  /** The last booking. Only now is it known that no price is still to come. */
  close({ outcome }: Ending): Promise<void> {
    const { usd, tokens } = this.#agent;
    // An agent that failed before it used a token has cost nothing.
    const worked = tokens > 0 || (outcome !== "failed" && outcome !== "limited");
    this.#uncounted = usd === null && worked ? 1 : 0;
    return this.book();
  }

  /** What a failed call could not book, the next one does. */
  book(): Promise<void> {
    const book = async () => {
      const { usage } = this;
      const last = this.#booked;
      const now = { ...spendOf(usage), usd: usage.usd ?? last.usd, uncounted: this.#uncounted };
      const more = { ...now };
      for (const part of Object.keys(more) as (keyof typeof more)[]) more[part] -= last[part];
      if (Object.values(more).some(Boolean))
        await bookSpend(this.#core, this.#job.flowRun, this.#job.runId, more);
      this.#booked = now;
    };
    this.#booking = this.#booking.then(book, book);
    return this.#booking;
  }
}
