import { Refusal } from "../../errors.ts";
import { Passes } from "../../passes.ts";
import type { Core } from "../../store/core.ts";
import type { RunJob } from "../jobs.ts";
import { persistently } from "../outages.ts";
import type { Report } from "../report.ts";
import { advanceChildren } from "./children.ts";

type Host = {
  active(): boolean;
  report: Report;
  onStart(): void;
  /** Is given a run once none of its children is left to wait for. */
  collect(job: RunJob): void;
};

/** Keeps the children of runs going, with one pass at a time for each run. */
export class Parents {
  readonly #core: Core;
  readonly #closing: AbortSignal;
  readonly #host: Host;
  readonly #passes = new Passes<number>();

  constructor(core: Core, closing: AbortSignal, host: Host) {
    this.#core = core;
    this.#closing = closing;
    this.#host = host;
  }

  get advancing(): number {
    return this.#passes.size;
  }

  advance(parentId: number, runId: number): Promise<void> {
    return this.#passes.request(runId, () => this.#pass(parentId, runId));
  }

  async #pass(parentId: number, runId: number): Promise<void> {
    const core = this.#core;
    const { active, report, onStart, collect } = this.#host;
    if (!active()) return;
    const begin = () => report(parentId, { type: "run_started", run_id: runId }).then(onStart);
    try {
      const flowRun = await persistently(core, this.#closing, () =>
        advanceChildren(core, parentId, runId, begin),
      );
      if (flowRun) collect({ flowRun, runId, role: "step" });
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      await report(parentId, { type: "run_ended", run_id: runId, outcome: "failed", error: error.message });
      // Once more, to stop the children that did start.
      void this.advance(parentId, runId).catch(() => {});
    }
  }
}
