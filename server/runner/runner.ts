import { EventEmitter, once } from "node:events";
import { computeOutcome } from "../engine/instant.ts";
import { hasEnded } from "../engine/state.ts";
import { isSettling, settlePause } from "../flow-runs/pause.ts";
import { saveFlowRun } from "../flow-runs/save-flow-run.ts";
import { workspaceIdOf } from "../flow-runs/workspaces.ts";
import { stepOf } from "../flows/find-step.ts";
import type { Core } from "../store/core.ts";
import type { FlowRun } from "../store/flow-run.ts";
import { withOutcomes } from "../store/read-flow-runs.ts";
import { freeInstalled } from "../workspace/worktrees/free-installed.ts";
import { Parents } from "./children/parents.ts";
import { executeRun, giveUp } from "./execute-run.ts";
import { executorFor } from "./executors.ts";
import { type Job, type RunJob, roleOf, standingOf } from "./jobs.ts";
import { SpareKeeper } from "./keep-spares.ts";
import { LiveRun, type RunHost } from "./live-run.ts";
import { persistently, waitingOutOutages } from "./outages.ts";
import type { Queue, QueueMaker } from "./queue.ts";
import { reporter } from "./report.ts";
import { Slots } from "./slots.ts";

const READ_AT_ONCE = 500;

/** Does the jobs that its queue hands it. */
export class Runner {
  readonly #core: Core;
  readonly #coreForRuns: Core;
  readonly #host: RunHost;
  readonly #closing = new AbortController();
  readonly #changes = new EventEmitter().setMaxListeners(0);
  readonly #live = new Map<number, LiveRun>();
  readonly #queue: Queue;
  readonly #parents: Parents;
  readonly #spares: SpareKeeper;
  /** Everything under way, the live runs included. */
  #tasks = 0;
  /** The number of callers that want runs started: `serve` itself, and calls of the background route. */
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
    this.#spares = new SpareKeeper(core, this.#closing.signal);
    this.#parents = new Parents(core, this.#closing.signal, {
      active,
      report,
      onStart: () => this.#started++,
      collect: (job) => this.#execute(job),
    });
    this.#queue = makeQueue(core, {
      active,
      track,
      report,
      resting: () => this.#drivers === 0 && this.#tasks === 0,
      underWay: () =>
        [...this.#live.values()].map(({ job }) => ({
          type: "run",
          flowRunId: job.flowRun.id,
          runId: job.runId,
        })),
      has: (runId) => this.#live.has(runId),
      load: () => ({ slots: slots.resize(), running: this.#wantingSlots() + this.#parents.advancing }),
      perform: (job, flowRun) => this.#perform(job, flowRun),
      performAll: (jobs) => this.#performAll(jobs),
      dropAll: () => this.#dropAll(),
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

  /** Starts runs until none is left that can work, or the time is up. Returns how many it started. */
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
    await this.#spares.close();
    await this.#queue.close();
  }

  async #dropAll(): Promise<void> {
    const dropped = [...this.#live.values()];
    for (const live of dropped) live.interrupt({ type: "cancelled" });
    await this.#untilGone(dropped);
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

  async #performAll(jobs: Job[]): Promise<void> {
    const core = this.#core;
    const read = <Value>(work: () => Promise<Value>) => persistently(core, this.#closing.signal, work);
    const byFlowRun = Map.groupBy(jobs, ({ flowRunId }) => flowRunId);
    for (const ids = [...byFlowRun.keys()]; ids.length > 0; ) {
      const some = ids.splice(0, READ_AT_ONCE);
      for (const head of await read(() => core.flowRuns.headsById(some))) {
        const flowRun = await read(() => withOutcomes(core.db, head));
        for (const job of byFlowRun.get(head.id) ?? []) this.#perform(job, flowRun);
      }
    }
  }

  #perform(job: Job, flowRun: FlowRun): void {
    if (job.type === "run") this.#startOrUpdate(flowRun, job.runId);
    else if (job.type === "save") this.#track(this.#save(flowRun));
    else {
      // An agent below it may be the one that a message is meant for.
      if (flowRun.state.messages) for (const live of this.#liveIn(flowRun.id)) live.mailbox.update(flowRun);
      this.#track(this.#parents.advance(job.flowRunId, job.runId));
    }
  }

  /** The runs of a flow run and of those below it. */
  #liveIn(id: number): LiveRun[] {
    return [...this.#live.values()].filter(
      ({ job: { flowRun } }) => flowRun.id === id || flowRun.ancestors.includes(id),
    );
  }

  /** After a stop or a pause, its processes and its children's may write for a moment longer. */
  async #untilStill(id: number, isStill = (_live: LiveRun) => false): Promise<void> {
    while (!this.#liveIn(id).every(isStill)) await once(this.#changes, "change");
  }

  #startOrUpdate(flowRun: FlowRun, runId: number): void {
    const live = this.#live.get(runId);
    const standing = standingOf(flowRun, runId);
    const job = { flowRun, runId, role: roleOf(flowRun, runId) };
    const { id, flow, state } = flowRun;
    if (live) live.catchUp(flowRun);
    else if (standing === "started") this.#track(this.#host.report(id, { type: "run_lost", run_id: runId }));
    // Saving belongs to the run before it, which may finish after the background route has replied.
    else if (job.role === "save") this.#execute(job);
    // A budget must be read first, which takes a run of the usual kind.
    else if ((standing === "queued" || (standing === "instant" && flow.budget)) && this.#active)
      this.#execute(job, () => this.#admit());
    else if (standing === "instant" && this.#admit()) {
      const outcome = computeOutcome(flow, state, stepOf(flow, state.step));
      const { report } = this.#host;
      const ending = report(id, { type: "run_ended", run_id: runId, ...outcome });
      this.#track(ending.catch((cause) => giveUp(report, job, cause)));
    }
  }

  async #save(flowRun: FlowRun): Promise<void> {
    const { id, state } = flowRun;
    if (isSettling(flowRun)) {
      await this.#untilStill(id, (live) => !live.working && !live.signal.aborted);
      const now = await this.#core.flowRuns.head(id);
      if (now.state.wait?.id !== state.wait?.id) return;
      await settlePause(this.#core, now);
    }
    // A child that waits may work in its parent's workspace.
    if (!hasEnded(state)) return saveFlowRun(this.#core, await workspaceIdOf(this.#core, flowRun));
    await this.#untilStill(id);
    await saveFlowRun(this.#core, id);
    await freeInstalled(this.#core, id, this.#closing.signal);
  }

  /** The background route may have replied while a run waited for a slot. */
  #admit(): boolean {
    if (this.#active) this.#started++;
    return this.#active;
  }

  /** Cancelled runs of the same work, whose processes may still be in its files or its agent's session. */
  #endingBefore({ job: { flowRun } }: LiveRun): LiveRun[] {
    const { follows, settled } = flowRun.state;
    const ids =
      follows || settled?.action === "resume" || settled?.action === "go_to"
        ? [flowRun.id, ...(follows?.earlier ?? [])]
        : [];
    return ids.flatMap((id) => this.#liveIn(id).filter((live) => id !== flowRun.id || live.signal.aborted));
  }

  async #untilGone(runs: LiveRun[]): Promise<void> {
    while (runs.some((live) => this.#live.get(live.job.runId) === live)) await once(this.#changes, "change");
  }

  #execute(job: RunJob, admit = () => true): void {
    if (this.#live.has(job.runId) || this.#closing.signal.aborted) return;
    const live = new LiveRun(this.#host, job, executorFor(job).timeoutMs);
    this.#live.set(job.runId, live);
    const execute = () =>
      executeRun({
        core: this.#coreForRuns,
        report: this.#host.report,
        closing: this.#closing.signal,
        live,
        admit,
        worker: this.#queue.worker()?.name,
        spares: this.#spares,
      });
    const ending = this.#endingBefore(live);
    const execution = (ending.length > 0 ? this.#untilGone(ending).then(execute) : execute())
      .catch((error) => {
        if (!live.signal.aborted) throw error;
      })
      .finally(() => {
        live.finish();
        this.#live.delete(job.runId);
        if (job.role === "save") this.#track(freeInstalled(this.#core, job.flowRun.id, this.#closing.signal));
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
