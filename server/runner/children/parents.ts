import { Refusal } from "../../errors.ts";
import type { Core } from "../../store/core.ts";
import type { Job } from "../job.ts";
import { persistently } from "../outages.ts";
import type { Taker } from "../queue.ts";
import { advanceChildren } from "./children.ts";

type Host = Pick<Taker, "active" | "track" | "report">;

/** Keeps the children of `flow` and `for_each` runs going, with one pass at a time for each run. */
export class Parents {
  readonly #core: Core;
  readonly #closing: AbortSignal;
  readonly #host: Host;
  readonly #collect: (job: Job) => void;
  /** The runs whose children are being advanced, and whether that must be done once more. */
  readonly #again = new Map<number, boolean>();

  /** `collect` is given a run once none of its children is left to wait for. */
  constructor(core: Core, closing: AbortSignal, host: Host, collect: (job: Job) => void) {
    this.#core = core;
    this.#closing = closing;
    this.#host = host;
    this.#collect = collect;
  }

  get advancing(): number {
    return this.#again.size;
  }

  begin(parentId: number, runId: number): void {
    this.advance(parentId, runId, true);
  }

  advance(parentId: number, runId: number, queued = false): void {
    if (!this.#host.active()) return;
    const underWay = this.#again.has(runId);
    this.#again.set(runId, true);
    if (!underWay) this.#host.track(this.#keepAdvancing(parentId, runId, queued));
  }

  async #keepAdvancing(parentId: number, runId: number, queued: boolean): Promise<void> {
    const core = this.#core;
    const { report, active } = this.#host;
    try {
      if (queued) await report(parentId, { type: "run_started", run_id: runId });
      while (this.#again.get(runId) && active()) {
        this.#again.set(runId, false);
        try {
          const flowRun = await persistently(core, this.#closing, () =>
            advanceChildren(core, parentId, runId),
          );
          if (flowRun) this.#collect({ flowRun, runId, role: "step" });
        } catch (error) {
          if (!(error instanceof Refusal)) throw error;
          await report(parentId, {
            type: "run_ended",
            run_id: runId,
            outcome: "failed",
            error: error.message,
          });
          // Once more, to stop the children that did start.
          this.#again.set(runId, true);
        }
      }
    } finally {
      this.#again.delete(runId);
    }
  }
}
