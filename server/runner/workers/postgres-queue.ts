import { setTimeout } from "node:timers/promises";
import { Mutex } from "async-mutex";
import { messageOf } from "../../errors.ts";
import type { Core } from "../../store/core.ts";
import type { Commit, FlowRun } from "../../store/flow-run.ts";
import type { PgBoss } from "../../store/postgres/open-boss.ts";
import { type Job, jobsAfter, standingOf } from "../jobs.ts";
import type { Queue, QueueConsumer } from "../queue.ts";
import { findUnfinished, unfinishedIn } from "../recovery.ts";
import { Intake } from "./intake.ts";
import { announce, JobQueues, placed, projectIdOf } from "./job-queues.ts";
import { judgeWorkers, withHolders } from "./lost-workers.ts";
import { Membership, type WorkerOptions } from "./membership.ts";
import { adoptWork } from "./move-work.ts";
import { placeFollowUps } from "./place.ts";
import { readChangesForOthers } from "./read-changes.ts";

const BEAT_MS = 2000;
/** After losing the database, a process waits this long for the others' next heartbeats. */
const GRACE_MS = 8000;
const STALE_INSTANT_MS = 10_000;

/** The queue of any number of processes on one PostgreSQL database. */
export class PostgresQueue implements Queue {
  readonly #core: Core;
  readonly #runner: QueueConsumer;
  readonly #jobQueues: JobQueues;
  readonly #membership: Membership;
  readonly #intake: Intake;
  /** Joining, taking and leaving happen one at a time. */
  readonly #turn = new Mutex();
  readonly #closing = new AbortController();
  readonly #loops: Promise<unknown>;
  #taking = false;
  /** It may have taken jobs without knowing, so it must look through all that it holds. */
  #unsure = false;
  #troubledAt = 0;
  #beatAt = Date.now();
  #judged = false;

  constructor(core: Core, runner: QueueConsumer, boss: PgBoss, options?: WorkerOptions) {
    this.#core = core;
    this.#runner = runner;
    this.#jobQueues = new JobQueues(boss);
    this.#membership = new Membership(core, boss, options);
    this.#intake = new Intake(core, this.#jobQueues, runner, this.#membership);
    this.#carryJobs();
    readChangesForOthers(core, () => this.#membership.worker?.id);
    core.signals.subscribe((signal) => {
      if (signal.type === "workers") this.#beatNow();
      else if (signal.type === "queued") this.#onQueued(signal.queue);
    });
    this.#loops = Promise.all([
      this.#every(BEAT_MS, () => this.#beat()),
      this.#every(BEAT_MS, () => this.#judge()),
      this.#every(STALE_INSTANT_MS, () => this.#pickUpInstantSteps()),
    ]);
  }

  worker() {
    return this.#membership.worker;
  }

  async open(): Promise<void> {
    await this.#turn.runExclusive(async () => {
      const { id } = this.#membership.worker ?? (await this.#membership.join());
      await adoptWork(this.#core, id);
      await this.#recover();
    });
    await this.#judge();
    this.offer();
  }

  offer(): void {
    if (this.#taking || this.#closing.signal.aborted || !this.#intake.next()) return;
    this.#taking = true;
    const taking = this.#turn
      .runExclusive(() => this.#intake.takeAll())
      .catch((error) => {
        this.#unsure = true;
        this.#complain(error);
      });
    this.#runner.track(
      taking.finally(() => {
        this.#taking = false;
      }),
    );
  }

  async rest(): Promise<void> {
    if (!this.#membership.worker) return;
    await this.#turn
      .runExclusive(() => (this.#runner.resting() ? this.#membership.leave() : undefined))
      .catch((error) => this.#complain(error));
  }

  async close(): Promise<void> {
    this.#closing.abort();
    await this.#loops;
    await this.#turn.runExclusive(() => this.#membership.leave()).catch((error) => this.#complain(error));
    this.#membership.releaseSeat();
  }

  /** A job is stored with its commit, unless this process can do it and nothing is lost if it dies first. */
  #carryJobs(): void {
    const { flowRuns, signals } = this.#core;
    const runner = this.#runner;
    const staysHere = (job: Job, flowRun: FlowRun) =>
      job.type === "run" &&
      (runner.has(job.runId) || (runner.active() && standingOf(flowRun, job.runId) === "instant"));
    const afterwards = new WeakMap<Commit[], () => void>();
    flowRuns.hooks.push(async (tx, commits) => {
      await placeFollowUps(tx, commits);
      const jobs = commits.flatMap((commit) =>
        jobsAfter(commit).map((job) => ({ job, flowRun: commit.flowRun })),
      );
      const { here = [], away = [] } = Object.groupBy(jobs, ({ job, flowRun }) =>
        staysHere(job, flowRun) ? "here" : "away",
      );
      const queues = await this.#jobQueues.send(
        tx,
        away.map(({ job, flowRun }) => placed(job, flowRun)),
      );
      afterwards.set(commits, () => {
        for (const { job, flowRun } of here) runner.perform(job, flowRun);
        announce(signals, queues);
      });
    });
    flowRuns.on("committed", (commits) => afterwards.get(commits)?.());
  }

  #onQueued(queue: string): void {
    const { worker, newestProject } = this.#membership;
    if (worker && (projectIdOf(queue) ?? 0) > newestProject) this.#beatNow();
    this.#intake.hint(queue);
    this.offer();
  }

  #beatNow(): void {
    this.#beat().catch((error) => this.#complain(error));
  }

  /** Takes up all that this worker holds. A run with no worker is queued again, since a restored backup has no jobs. */
  async #recover(): Promise<void> {
    const core = this.#core;
    await this.#membership.beat(this.#runner.load());
    const runs = await withHolders(core, await findUnfinished(core));
    const own = runs.filter(
      ({ head, job, holder }) =>
        holder === this.#membership.worker?.id || standingOf(head, job.runId) === "instant",
    );
    const unplaced = runs.filter(
      ({ head, job, holder }) => holder === undefined && standingOf(head, job.runId) !== "instant",
    );
    await core.db.transaction(async (tx) => {
      const queued = await this.#jobQueues.queuedRuns(tx);
      const jobs = unplaced
        .filter(({ job }) => !queued.has(job.runId))
        .map(({ head, job }) => placed(job, head));
      await this.#jobQueues.send(tx, jobs);
    });
    await this.#runner.performAll([...own.map(({ job }) => job), ...this.#runner.underWay()]);
    core.signals.publish({ type: "missed" });
    this.#intake.hintAll();
  }

  async #beat(): Promise<void> {
    const life = this.#membership.worker?.life;
    const stands = await this.#membership.beat(this.#runner.load());
    if (Date.now() - this.#beatAt > 3 * BEAT_MS) this.#troubledAt = Date.now();
    this.#beatAt = Date.now();
    if (!stands || this.#unsure)
      this.#runner.track(this.#turn.runExclusive(() => this.#rejoin(stands ? undefined : life)));
    if (this.#runner.resting()) void this.rest();
    // A signal can be lost, so each heartbeat also looks at the queues.
    this.#intake.hintAll();
    this.offer();
  }

  async #rejoin(lostLife: string | undefined): Promise<void> {
    if (lostLife !== undefined && lostLife === this.#membership.worker?.life) {
      this.#core.logger.warn("This worker was marked as lost. It ends its runs and joins again");
      this.#unsure = true;
      await this.#runner.dropAll();
      await this.#membership.resign();
    }
    if (!this.#unsure) return;
    if (this.#runner.active() && !this.#membership.worker) await this.#membership.join();
    if (this.#membership.worker) await this.#recover();
    this.#unsure = false;
  }

  async #judge(): Promise<void> {
    const steady = Date.now() - this.#troubledAt > GRACE_MS && Date.now() - this.#beatAt < 3 * BEAT_MS;
    const judge = {
      core: this.#core,
      jobQueues: this.#jobQueues,
      runner: this.#runner,
      ownId: this.#membership.worker?.id,
    };
    await judgeWorkers(judge, { steady, first: !this.#judged });
    this.#judged = true;
  }

  /** An instant step that is not over at once was left by a process that was no worker by then. */
  async #pickUpInstantSteps(): Promise<void> {
    if (!this.#runner.active()) return;
    const before = Date.now() - STALE_INSTANT_MS;
    const where = { busy: 1, lane: "running", since: { lt: new Date(before) } };
    const runs = (await this.#core.flowRuns.heads({ where })).flatMap(unfinishedIn);
    await this.#runner.performAll(
      runs
        .filter(
          ({ head, job }) =>
            standingOf(head, job.runId) === "instant" && (head.state.run?.since ?? 0) < before,
        )
        .map(({ job }) => job),
    );
  }

  async #every(ms: number, work: () => Promise<void>): Promise<void> {
    const { signal } = this.#closing;
    while (await setTimeout(ms, true, { signal }).catch(() => false))
      await work().catch((error) => this.#complain(error));
  }

  #complain(error: unknown): void {
    this.#troubledAt = Date.now();
    if (!this.#closing.signal.aborted)
      this.#core.logger.warn({ reason: messageOf(error) }, "The queue will try again");
  }
}
