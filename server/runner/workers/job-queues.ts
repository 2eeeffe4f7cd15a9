import type { SqlTransaction, SqlValue } from "../../store/database.ts";
import { type FlowRunHead, topIdOf } from "../../store/flow-run.ts";
import type { PgBoss } from "../../store/postgres/open-boss.ts";
import type { Signals } from "../../store/signals.ts";
import { executorFor } from "../executors.ts";
import { type Job, roleOf, standingOf } from "../jobs.ts";

/** What pg-boss holds. `topId` is the flow run at the top of the job's family, whose placement counts. */
export type PlacedJob = Job & { topId: number; projectId: number; needsSlot: boolean };

export type Holder = { topId: number; id: number; live: boolean };

/** Above `NEW`, a job is taken even by a worker that is full: it needs no slot, or its own worker has gone. */
const NEW = 0;
export const URGENT = 1;
const KEPT_SECONDS = 10 * 365 * 24 * 60 * 60;

export const workerQueue = (id: number) => `worker/${id}`;
export const projectQueue = (id: number) => `project/${id}`;
export const projectIdOf = (queue: string) =>
  queue.startsWith("project/") ? Number(queue.slice("project/".length)) : null;

/** `head` is the job's flow run, or a child of it. */
export function placed(job: Job, head: FlowRunHead): PlacedJob {
  const needsSlot =
    job.type === "run" &&
    standingOf(head, job.runId) === "queued" &&
    executorFor({ flowRun: head, role: roleOf(head, job.runId) }).slot;
  return { ...job, topId: topIdOf(head), projectId: head.projectId, needsSlot };
}

export async function holdersOf(tx: SqlTransaction, jobs: { topId: number }[]): Promise<Map<number, Holder>> {
  const holders = await tx.query<Holder>(
    `SELECT "flowRunId" AS "topId", "id", "state" = 'live' AS "live"
     FROM "Placement" JOIN "Worker" ON "id" = "workerId" WHERE "flowRunId" = ANY(CAST(? AS INTEGER[]))`,
    [`{${jobs.map(({ topId }) => topId)}}`],
  );
  return new Map(holders.map((holder) => [holder.topId, holder]));
}

/** For the queues that `JobQueues.send` gave, once its transaction has committed. */
export function announce(signals: Signals, queues: string[]): void {
  for (const queue of queues) signals.publish({ type: "queued", queue });
}

/** pg-boss's queues: one for each worker's own flow runs, and one for each project's that have no worker. */
export class JobQueues {
  readonly #boss: PgBoss;
  readonly #made = new Set<string>();

  constructor(boss: PgBoss) {
    this.#boss = boss;
  }

  /** Returns the queues that it added to. */
  async send(tx: SqlTransaction, jobs: PlacedJob[], startAfter?: number): Promise<string[]> {
    if (jobs.length === 0) return [];
    const holders = await holdersOf(tx, jobs);
    const byQueue = Map.groupBy(jobs, ({ topId, projectId }) => {
      const holder = holders.get(topId);
      return holder?.live ? workerQueue(holder.id) : projectQueue(projectId);
    });
    for (const [queue, some] of byQueue) {
      await this.#make(queue);
      const rows = some.map((data) => ({
        data,
        priority: data.needsSlot && !holders.has(data.topId) ? NEW : URGENT,
        startAfter: startAfter === undefined ? undefined : String(startAfter),
      }));
      await this.#boss.insert(queue, rows, within(tx));
    }
    return [...byQueue.keys()];
  }

  /** The jobs leave their queue if `tx` commits. From then on it is the worker's heartbeat that answers for them. */
  async take(
    tx: SqlTransaction,
    queue: string,
    batchSize: number,
    minPriority?: number,
  ): Promise<PlacedJob[]> {
    await this.#make(queue);
    const rows = await this.#boss.fetch<PlacedJob>(queue, { batchSize, minPriority, ...within(tx) });
    const ids = rows.map(({ id }) => id);
    if (ids.length > 0) await this.#boss.deleteJob(queue, ids, within(tx));
    return rows.map(({ data }) => data);
  }

  async queuedRuns(tx: SqlTransaction): Promise<Set<number>> {
    const rows = await tx.query<{ runId: number }>(`SELECT data -> 'runId' AS "runId" FROM pgboss.job`, []);
    return new Set(rows.map(({ runId }) => runId));
  }

  async #make(queue: string): Promise<void> {
    if (this.#made.has(queue)) return;
    await this.#boss.createQueue(queue, { retentionSeconds: KEPT_SECONDS });
    this.#made.add(queue);
  }
}

function within(tx: SqlTransaction) {
  const executeSql = async (sql: string, values: unknown[] = []) => ({
    rows: await tx.query(sql, values as SqlValue[]),
  });
  return { db: { executeSql } };
}
