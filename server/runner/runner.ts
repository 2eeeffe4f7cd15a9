import { EventEmitter, once } from "node:events";
import type { Effect } from "../engine/events.ts";
import { hasEnded } from "../engine/state.ts";
import { kindOf, stepOf } from "../engine/steps.ts";
import { Refusal } from "../errors.ts";
import type { Core } from "../flow-runs/core.ts";
import type { Commit, FlowRun } from "../store/flow-run.ts";
import { saveWork } from "../workspace/save-work.ts";
import { advanceChildren } from "./children.ts";
import { executeRun } from "./execute-run.ts";
import { executorFor } from "./executors.ts";
import type { Job } from "./job.ts";
import { LiveRun, type RunHost } from "./live-run.ts";
import { findUnfinished } from "./recovery.ts";
import { persistently, reporter } from "./report.ts";
import { Slots } from "./slots.ts";
import { setAtOnce } from "./steps/set.ts";

/** Carries out the effects of each commit. It never polls: a commit wakes it, and the database is read only to recover. */
export class Runner {
  readonly #core: Core;
  readonly #host: RunHost;
  readonly #closing = new AbortController();
  readonly #changes = new EventEmitter().setMaxListeners(0);
  readonly #live = new Map<number, LiveRun>();
  /** The runs whose children are being advanced, and whether that must be done once more. */
  readonly #advancing = new Map<number, boolean>();
  /** Everything under way, the live runs included. */
  #tasks = 0;
  /** How many want it to start runs: `serve` itself, and calls of the background route. */
  #drivers = 0;
  #started = 0;

  constructor(core: Core) {
    this.#core = core;
    this.#host = {
      slots: new Slots(core),
      report: reporter(core, this.#closing.signal),
      onChange: () => this.#changes.emit("change"),
    };
    core.flowRuns.on("committed", (commits) => {
      for (const commit of commits) this.#hear(commit);
    });
  }

  get liveRuns(): number {
    return this.#live.size;
  }

  /** Picks up what the last process left, and from then on starts runs as they are queued. */
  async start(): Promise<void> {
    if (this.#drivers++ === 0) await this.#recover();
  }

  /** Starts runs until none is left that can work, or the time is up. Gives how many it started. */
  async drive(ms: number): Promise<number> {
    const before = this.#started;
    const signal = AbortSignal.any([AbortSignal.timeout(ms), this.#closing.signal]);
    try {
      await this.start();
      while (this.#isWorking()) await once(this.#changes, "change", { signal });
    } catch (error) {
      if (!signal.aborted) throw error;
    } finally {
      this.#drivers--;
    }
    return this.#started - before;
  }

  /** Ends its processes and records nothing: the next start recovers them as it would after a crash. */
  async close(): Promise<void> {
    this.#closing.abort();
    for (const live of this.#live.values()) live.interrupt({ type: "cancelled" });
    while (this.#tasks > 0) await once(this.#changes, "change");
  }

  get #active(): boolean {
    return this.#drivers > 0 && !this.#closing.signal.aborted;
  }

  #isWorking(): boolean {
    return this.#tasks > [...this.#live.values()].filter((live) => !live.working).length;
  }

  #hear({ flowRun, effects }: Commit): void {
    for (const effect of effects) this.#carryOut(flowRun, effect);
    if (!hasEnded(flowRun.state)) return;
    const { id, parentId, parentRunId, flow, state } = flowRun;
    if (parentId !== null && parentRunId !== null) this.#advance(parentId, parentRunId);
    else if (
      state.status === "done" &&
      flow.workspace !== "project" &&
      flow.steps.some(({ kind }) => kind !== "set" && kind !== "ask")
    ) {
      this.#track(saveWork(this.#core, id));
    }
  }

  #carryOut(flowRun: FlowRun, effect: Effect): void {
    const { runId } = effect;
    if (effect.type === "start") this.#launch({ flowRun, runId, role: effect.role });
    else if (effect.type === "cancel") this.#live.get(runId)?.interrupt({ type: "cancelled" });
    else this.#live.get(runId)?.decide(effect.allowed);
  }

  #launch(job: Job): void {
    const { flowRun, runId, role } = job;
    const { run, wait } = flowRun.state;
    // A later transition of the same commit may already have replaced it.
    if (!this.#active || (role === "proposer" ? wait?.proposer : run?.id) !== runId || this.#live.has(runId))
      return;
    this.#started++;
    const step = role === "step" ? stepOf(flowRun.flow, flowRun.state.step) : undefined;
    const kind = step && kindOf(step);
    const outcome = kind === "set" && step?.kind === "set" ? setAtOnce(flowRun, step) : undefined;
    if (outcome) this.#track(this.#host.report(flowRun.id, { type: "run_ended", run_id: runId, ...outcome }));
    else if (kind !== "flow") this.#execute(job);
    else
      this.#track(
        this.#host
          .report(flowRun.id, { type: "run_started", run_id: runId })
          .then(() => this.#advance(flowRun.id, runId)),
      );
  }

  #execute(job: Job): void {
    if (this.#live.has(job.runId) || this.#closing.signal.aborted) return;
    const live = new LiveRun(this.#host, job, executorFor(job).timeoutMs);
    this.#live.set(job.runId, live);
    const execution = executeRun({
      core: this.#core,
      report: this.#host.report,
      closing: this.#closing.signal,
      live,
    })
      .catch((error) => {
        if (!live.signal.aborted) throw error;
      })
      .finally(() => {
        live.finish();
        this.#live.delete(job.runId);
      });
    this.#track(execution);
  }

  #advance(parentId: number, runId: number): void {
    if (!this.#active) return;
    const underWay = this.#advancing.has(runId);
    this.#advancing.set(runId, true);
    if (!underWay) this.#track(this.#keepAdvancing(parentId, runId));
  }

  async #keepAdvancing(parentId: number, runId: number): Promise<void> {
    const core = this.#core;
    try {
      while (this.#advancing.get(runId) && this.#active) {
        this.#advancing.set(runId, false);
        try {
          const flowRun = await persistently(core, this.#closing.signal, () =>
            advanceChildren(core, parentId, runId),
          );
          if (flowRun) this.#execute({ flowRun, runId, role: "step" });
        } catch (error) {
          if (!(error instanceof Refusal)) throw error;
          await this.#host.report(parentId, {
            type: "run_ended",
            run_id: runId,
            outcome: "failed",
            error: error.message,
          });
          // Once more, to stop the children that did start.
          this.#advancing.set(runId, true);
        }
      }
    } finally {
      this.#advancing.delete(runId);
    }
  }

  async #recover(): Promise<void> {
    for await (const found of findUnfinished(this.#core)) {
      if (found.type === "children") this.#advance(found.parentId, found.runId);
      else if (found.type === "queued") this.#launch(found.job);
      else if (!this.#live.has(found.runId))
        this.#track(this.#host.report(found.flowRunId, { type: "run_lost", run_id: found.runId }));
    }
  }

  #track(task: Promise<unknown>): void {
    this.#tasks++;
    const done = () => {
      this.#tasks--;
      this.#host.onChange();
    };
    task.then(done, (err) => {
      if (!this.#closing.signal.aborted)
        this.#core.logger.error({ err }, "The runner could not finish a task");
      done();
    });
  }
}
