import { hasLabels } from "../../flow-runs/missing-workers.ts";
import type { Core } from "../../store/core.ts";
import type { SqlTransaction } from "../../store/database.ts";
import type { QueueConsumer } from "../queue.ts";
import { announce, type JobQueues, projectIdOf, projectQueue, URGENT, workerQueue } from "./job-queues.ts";
import type { Membership } from "./membership.ts";
import { place } from "./place.ts";

const OWN_AT_ONCE = 200;
// Moving a flow run may run git, while the transaction waits.
const URGENT_AT_ONCE = 5;
const nothing = { count: 0, own: [], queues: [] };

/** Takes jobs for this worker: all of its own, and as many new ones as it has slots for. */
export class Intake {
  readonly #core: Core;
  readonly #jobQueues: JobQueues;
  readonly #runner: QueueConsumer;
  readonly #membership: Membership;
  /** The queues that may hold something, the longest unserved first. */
  readonly #hints = new Set<string>();
  /** The queues to take urgent jobs from, since no worker with room has. */
  readonly #overdue = new Set<string>();

  constructor(core: Core, jobQueues: JobQueues, runner: QueueConsumer, membership: Membership) {
    this.#core = core;
    this.#jobQueues = jobQueues;
    this.#runner = runner;
    this.#membership = membership;
  }

  hint(queue: string): void {
    const { worker, projects } = this.#membership;
    if (worker && (queue === workerQueue(worker.id) || projects.some((id) => queue === projectQueue(id))))
      this.#hints.add(queue);
  }

  hintAll(): void {
    const { worker, projects } = this.#membership;
    this.#overdue.clear();
    if (!worker) return;
    const queues = [workerQueue(worker.id), ...projects.map(projectQueue)];
    for (const queue of this.#hints) if (!queues.includes(queue)) this.#hints.delete(queue);
    for (const queue of queues) this.#hints.add(queue);
    for (const id of projects) this.#overdue.add(projectQueue(id));
  }

  /** The next queue to take from, if there is one and this worker has room. */
  next(): { queue: string; size: number; minPriority?: number } | undefined {
    const { worker } = this.#membership;
    if (!worker || this.#hints.size === 0) return undefined;
    const own = workerQueue(worker.id);
    if (this.#hints.has(own)) return { queue: own, size: OWN_AT_ONCE };
    if (!this.#runner.active()) return undefined;
    const { slots, running } = this.#runner.load();
    const [queue] = running < slots ? this.#hints : this.#overdue;
    if (queue === undefined) return undefined;
    return running < slots
      ? { queue, size: slots - running }
      : { queue, size: URGENT_AT_ONCE, minPriority: URGENT };
  }

  async takeAll(): Promise<void> {
    for (let next = this.next(); next; next = this.next()) {
      const { queue, size, minPriority } = next;
      const from = minPriority === undefined ? this.#hints : this.#overdue;
      from.delete(queue);
      this.#overdue.delete(queue);
      if ((await this.#take(queue, size, minPriority)) === size) from.add(queue);
    }
  }

  async #take(queue: string, size: number, minPriority: number | undefined): Promise<number> {
    const [core, jobQueues, runner, { worker }] = [
      this.#core,
      this.#jobQueues,
      this.#runner,
      this.#membership,
    ];
    if (!worker) return 0;
    const { count, own, queues } = await core.db.transaction(async (tx) => {
      if (queue !== workerQueue(worker.id) && !(await mayTake(tx, worker.id, queue))) return nothing;
      const jobs = await jobQueues.take(tx, queue, size, minPriority);
      if (jobs.length === 0) return nothing;
      // The lock keeps the others from giving this worker up until they can see what it has taken.
      const live = await tx.query(
        `SELECT 1 FROM "Worker" WHERE "id" = ? AND "life" = ? AND "state" = 'live' FOR SHARE`,
        [worker.id, worker.life],
      );
      if (live.length === 0) throw new Error("This worker was marked as lost");
      return {
        count: jobs.length,
        ...(await place({ core, jobQueues, runner, tx, workerId: worker.id }, jobs)),
      };
    });
    announce(core.signals, queues);
    await runner.performAll(own);
    return count;
  }
}

/** Read with each take, so that a drain or a change of labels binds from the moment that it is acknowledged. */
async function mayTake(tx: SqlTransaction, workerId: number, queue: string): Promise<boolean> {
  const [worker] = await tx.query<{ labels: string; wanted: string | null }>(
    `SELECT "labels", (SELECT "labels" FROM "ProjectLabels" WHERE "projectId" = ?) AS "wanted"
     FROM "Worker" WHERE "id" = ? AND NOT "draining"`,
    [projectIdOf(queue), workerId],
  );
  return worker !== undefined && hasLabels(worker, worker.wanted);
}
