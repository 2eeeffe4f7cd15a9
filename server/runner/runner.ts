import { EventEmitter, once } from "node:events";
import type { Effect } from "../engine/events.ts";
import { hasEnded } from "../engine/state.ts";
import { stepOf } from "../engine/steps.ts";
import type { Core } from "../store/core.ts";
import type { Commit, FlowRun } from "../store/flow-run.ts";
import { withOutcomes } from "../store/read-flow-runs.ts";
import { finishWorktree } from "../workspace/finish-worktrees.ts";
import { Parents } from "./children/parents.ts";
import { executeRun } from "./execute-run.ts";
import { executorFor } from "./executors.ts";
import type { Job } from "./job.ts";
import { LiveRun, type RunHost } from "./live-run.ts";
import { persistently, waitingOutOutages } from "./outages.ts";
import type { Queue, QueueMaker } from "./queue.ts";
import { type Call, hasChildSteps, hasWorkToSave, roleOf, standingOf } from "./recovery.ts";
import { reporter } from "./report.ts";
import { Slots } from "./slots.ts";
import { setAtOnce } from "./steps/set.ts";

const READ_AT_ONCE = 500;

/** Carries out the effects of commits: its own process's at once, and those that its queue hands it. */
export class Runner {
  readonly #core: Core;
  readonly #coreForRuns: Core;
  readonly #host: RunHost;
  readonly #closing = new AbortController();
  readonly #changes = new EventEmitter().setMaxListeners(0);
  readonly #live = new Map<number, LiveRun>();
  readonly #queue: Queue;
  readonly #parents: Parents;
  /** Everything under way, the live runs included. */
  #tasks = 0;
  /** How many want it to start runs: `serve` itself, and calls of the background route. */
  #drivers = 0;
  #started = 0;

  constructor(core: Core, makeQueue: QueueMaker) {
    this.#core = core;
    this.#coreForRuns = waitingOutOutages(core, this.#closing.signal);
    const report = reporter(core, this.#closing.signal);
    const slots = new Slots(core, () => this.#queue.worker()?.concurrency);
    const active = () => this.#active;
    const track = (task: Promise<unknown>) => this.#track(task);
    this.#host = { slots, report, onChange: () => this.#changed() };
    this.#parents = new Parents(core, this.#closing.signal, { active, track, report }, (job) =>
      this.#execute(job),
    );
    this.#queue = makeQueue(core, {
      active,
      track,
      report,
      resting: () => this.#drivers === 0 && this.#tasks === 0,
      calls: () =>
        [...this.#live.values()].map(({ job }) => ({ flowRunId: job.flowRun.id, runId: job.runId })),
      has: (runId) => this.#live.has(runId),
      load: () => ({ slots: slots.resize(), running: this.#wantingSlots() + this.#parents.advancing }),
      attend: (calls) => this.#attend(calls),
      dropAll: () => this.#dropAll(),
    });
    core.flowRuns.on("committed", (commits) => {
      for (const commit of commits) this.#hear(commit);
    });
  }

  get liveRuns(): number {
    return this.#live.size;
  }

  /** Picks up what the last process left, and from then on starts runs as they are queued. */
  async start(): Promise<void> {
    if (this.#drivers++ > 0) return;
    const opening = this.#queue.open();
    this.#track(opening.catch(() => {}));
    await opening;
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
      this.#changed();
    }
    return this.#started - before;
  }

  /** Ends its processes and records nothing: the next start recovers them as it would after a crash. */
  async close(): Promise<void> {
    this.#closing.abort();
    await this.#dropAll();
    while (this.#tasks > 0) await once(this.#changes, "change");
    await this.#queue.close();
  }

  async #dropAll(): Promise<void> {
    const dropped = [...this.#live.values()];
    for (const live of dropped) live.interrupt({ type: "cancelled" });
    while (dropped.some((live) => this.#live.get(live.job.runId) === live))
      await once(this.#changes, "change");
  }

  get #active(): boolean {
    return this.#drivers > 0 && !this.#closing.signal.aborted;
  }

  #isWorking(): boolean {
    return this.#tasks > [...this.#live.values()].filter((live) => !live.working).length;
  }

  #wantingSlots(): number {
    return [...this.#live.values()].filter(
      (live) => live.working && !live.settingUp && executorFor(live.job).slot,
    ).length;
  }

  #changed(): void {
    if (this.#drivers > 0) this.#queue.offer();
    else if (this.#tasks === 0) void this.#queue.rest();
    this.#changes.emit("change");
  }

  #hear({ flowRun, effects }: Commit): void {
    for (const effect of effects) this.#carryOut(flowRun, effect);
    if (this.#queue.shared || !hasEnded(flowRun.state)) return;
    const { id, parentId, parentRunId } = flowRun;
    if (parentId !== null && parentRunId !== null) this.#parents.advance(parentId, parentRunId);
    if (hasWorkToSave(flowRun)) this.#track(this.#finish(id));
  }

  /** After a stop, its processes and its children's may write for a moment longer. */
  async #finish(id: number): Promise<void> {
    const isItsOwn = ({ job: { flowRun } }: LiveRun) => flowRun.id === id || flowRun.ancestors.includes(id);
    while (this.#live.values().some(isItsOwn)) await once(this.#changes, "change");
    await finishWorktree(this.#core, id);
  }

  #carryOut(flowRun: FlowRun, effect: Effect): void {
    const { runId } = effect;
    if (effect.type === "cancel") this.#live.get(runId)?.interrupt({ type: "cancelled" });
    else if (effect.type === "decide") this.#live.get(runId)?.decide(effect.allowed);
    else if (!this.#queue.shared || standingOf(flowRun, runId) === "instant")
      this.#launch({ flowRun, runId, role: effect.role });
  }

  async #attend(calls: Call[]): Promise<void> {
    const core = this.#core;
    const read = <Value>(work: () => Promise<Value>) => persistently(core, this.#closing.signal, work);
    const byFlowRun = Map.groupBy(calls, ({ flowRunId }) => flowRunId);
    for (const ids = [...byFlowRun.keys()]; ids.length > 0; ) {
      const where = { id: { in: ids.splice(0, READ_AT_ONCE) } };
      for (const head of await read(() => core.flowRuns.heads({ where, orderBy: { id: "asc" } }))) {
        if (hasWorkToSave(head)) this.#track(this.#finish(head.id));
        for (const runId of new Set(byFlowRun.get(head.id)?.map((call) => call.runId))) {
          const standing = standingOf(head, runId);
          const { run } = head.state;
          const role = roleOf(head, runId);
          this.#live.get(runId)?.catchUp(head);
          if (standing === "over" ? hasChildSteps(head) : standing === "children" && run?.phase === "running")
            this.#parents.advance(head.id, runId);
          else if (standing === "over" || this.#live.has(runId)) continue;
          else if (standing === "started")
            this.#track(this.#host.report(head.id, { type: "run_lost", run_id: runId }));
          else this.#launch({ flowRun: await read(() => withOutcomes(core.db.prisma, head)), runId, role });
        }
      }
    }
  }

  #launch(job: Job): void {
    const { flowRun, runId } = job;
    const standing = standingOf(flowRun, runId);
    // A later transition of the same commit may already have replaced it.
    if (standing === "over" || this.#live.has(runId)) return;
    if (job.role === "save") this.#execute(job);
    if (job.role === "save" || !this.#active) return;
    const step = standing === "instant" ? stepOf(flowRun.flow, flowRun.state.step) : undefined;
    const outcome = step?.kind === "set" ? setAtOnce(flowRun, step) : undefined;
    if (outcome || standing === "children") this.#started++;
    if (outcome) this.#track(this.#host.report(flowRun.id, { type: "run_ended", run_id: runId, ...outcome }));
    else if (standing === "children") this.#parents.begin(flowRun.id, runId);
    else this.#execute(job, () => this.#admit());
  }

  /** The background route may have replied while a run waited for a slot. A shared queue has handed it over for good. */
  #admit(): boolean {
    const admitted = this.#active || this.#queue.shared;
    if (admitted) this.#started++;
    return admitted;
  }

  #execute(job: Job, admit = () => true): void {
    if (this.#live.has(job.runId) || this.#closing.signal.aborted) return;
    const live = new LiveRun(this.#host, job, executorFor(job).timeoutMs);
    this.#live.set(job.runId, live);
    const execution = executeRun({
      core: this.#coreForRuns,
      report: this.#host.report,
      closing: this.#closing.signal,
      live,
      admit,
      worker: this.#queue.worker()?.name,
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

  #track(task: Promise<unknown>): void {
    this.#tasks++;
    const done = () => {
      this.#tasks--;
      this.#changed();
    };
    task.then(done, (err) => {
      if (!this.#closing.signal.aborted)
        this.#core.logger.error({ err }, "The runner could not finish a task");
      done();
    });
  }
}
