import { setTimeout } from "node:timers/promises";
import { Mutex } from "async-mutex";
import { messageOf } from "../../errors.ts";
import type { Core } from "../../store/core.ts";
import type { Commit } from "../../store/flow-run.ts";
import type { PgBoss } from "../../store/postgres/open-boss.ts";
import type { Queue, Taker } from "../queue.ts";
import { findUnfinished, runsOf, standingOf } from "../recovery.ts";
import { Intake } from "./intake.ts";
import { announce, Jobs, orderFor, ordersIn, projectIdOf } from "./jobs.ts";
import { judgeWorkers, withHolders } from "./lost-workers.ts";
import { Membership, type WorkerOptions } from "./membership.ts";
import { adoptWork } from "./move-work.ts";
import { readChangesForOthers } from "./read-changes.ts";

const BEAT_MS = 2000;
/** After trouble of its own, a process gives the others this long to beat again. */
const GRACE_MS = 8000;
const STALE_SET_MS = 10_000;

/** The queue of any number of processes on one PostgreSQL database. */
export class PostgresQueue implements Queue {
  readonly shared = true;
  readonly #core: Core;
  readonly #taker: Taker;
  readonly #jobs: Jobs;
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

  constructor(core: Core, taker: Taker, boss: PgBoss, options?: WorkerOptions) {
    this.#core = core;
    this.#taker = taker;
    this.#jobs = new Jobs(boss);
    this.#membership = new Membership(core, boss, options);
    this.#intake = new Intake(core, this.#jobs, taker, this.#membership);
    this.#enqueueInCommits();
    readChangesForOthers(core, () => this.#membership.worker?.id);
    core.signals.subscribe((signal) => {
      if (signal.type === "workers") this.#beatNow();
      else if (signal.type === "queued") this.#hearOfJob(signal.queue);
    });
    this.#loops = Promise.all([
      this.#every(BEAT_MS, () => this.#beat()),
      this.#every(BEAT_MS, () => this.#judge()),
      this.#every(STALE_SET_MS, () => this.#pickUpSetSteps()),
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
    this.#taker.track(
      taking.finally(() => {
        this.#taking = false;
      }),
    );
  }

  async rest(): Promise<void> {
    if (!this.#membership.worker) return;
    await this.#turn
      .runExclusive(() => (this.#taker.resting() ? this.#membership.leave() : undefined))
      .catch((error) => this.#complain(error));
  }

  async close(): Promise<void> {
    this.#closing.abort();
    await this.#loops;
    await this.#turn.runExclusive(() => this.#membership.leave()).catch((error) => this.#complain(error));
    this.#membership.releaseSeat();
  }

  #enqueueInCommits(): void {
    const { flowRuns, signals } = this.#core;
    const queuesOf = new WeakMap<Commit[], string[]>();
    flowRuns.hooks.push(async (tx, commits) => {
      const orders = ordersIn(commits, this.#taker);
      if (orders.length > 0) queuesOf.set(commits, await this.#jobs.send(tx, orders));
    });
    flowRuns.on("committed", (commits) => announce(signals, queuesOf.get(commits) ?? []));
  }

  #hearOfJob(queue: string): void {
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
    await this.#membership.beat(this.#taker.load());
    const runs = await withHolders(core, await findUnfinished(core));
    const own = runs.filter(
      ({ head, runId, holder }) =>
        holder === this.#membership.worker?.id || standingOf(head, runId) === "instant",
    );
    const unplaced = runs.filter(
      ({ head, runId, holder }) => holder === undefined && standingOf(head, runId) !== "instant",
    );
    await core.db.transaction(async (tx) => {
      const queued = await this.#jobs.queuedRuns(tx);
      const orders = unplaced
        .filter(({ runId }) => !queued.has(runId))
        .map(({ head, runId }) => orderFor(head, runId));
      await this.#jobs.send(tx, orders);
    });
    await this.#taker.attend([...own, ...this.#taker.calls()]);
    core.signals.publish({ type: "missed" });
    this.#intake.hintAll();
  }

  async #beat(): Promise<void> {
    const life = this.#membership.worker?.life;
    const stands = await this.#membership.beat(this.#taker.load());
    if (Date.now() - this.#beatAt > 3 * BEAT_MS) this.#troubledAt = Date.now();
    this.#beatAt = Date.now();
    if (!stands || this.#unsure)
      this.#taker.track(this.#turn.runExclusive(() => this.#mend(stands ? undefined : life)));
    if (this.#taker.resting()) void this.rest();
    // A signal can be lost, so each heartbeat also looks at the queues.
    this.#intake.hintAll();
    this.offer();
  }

  async #mend(lostLife: string | undefined): Promise<void> {
    if (lostLife !== undefined && lostLife === this.#membership.worker?.life) {
      this.#core.logger.warn("This worker was given up as lost. It ends its runs and joins again");
      this.#unsure = true;
      await this.#taker.dropAll();
      await this.#membership.resign();
    }
    if (!this.#unsure) return;
    if (this.#taker.active() && !this.#membership.worker) await this.#membership.join();
    if (this.#membership.worker) await this.#recover();
    this.#unsure = false;
  }

  async #judge(): Promise<void> {
    const steady = Date.now() - this.#troubledAt > GRACE_MS && Date.now() - this.#beatAt < 3 * BEAT_MS;
    const judge = {
      core: this.#core,
      jobs: this.#jobs,
      taker: this.#taker,
      ownId: this.#membership.worker?.id,
    };
    await judgeWorkers(judge, { steady, first: !this.#judged });
    this.#judged = true;
  }

  /** A `set` step is over in an instant. One that is not was left by a process that was no worker by then. */
  async #pickUpSetSteps(): Promise<void> {
    if (!this.#taker.active()) return;
    const before = Date.now() - STALE_SET_MS;
    const where = { busy: 1, lane: "running", since: { lt: new Date(before) } };
    const runs = (await this.#core.flowRuns.heads({ where })).flatMap(runsOf);
    await this.#taker.attend(
      runs.filter(
        ({ head, runId }) => standingOf(head, runId) === "instant" && (head.state.run?.since ?? 0) < before,
      ),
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
