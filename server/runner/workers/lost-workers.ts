import type { Core } from "../../store/core.ts";
import { topIdOf } from "../../store/flow-run.ts";
import { standingOf } from "../jobs.ts";
import type { QueueConsumer } from "../queue.ts";
import { findUnfinished, type Unfinished } from "../recovery.ts";
import { announce, type JobQueues, placed, workerQueue } from "./job-queues.ts";
import { NOW } from "./membership.ts";
import { folderId, isSeatEmpty } from "./seat.ts";

export const LEASE_SECONDS = 15;
/** A commit that was under way as a worker went may still add to its queue. */
const STRAGGLER_SECONDS = 120;
const PASSED_AT_ONCE = 1000;

type Row = {
  id: number;
  folder: string;
  seat: string;
  life: string;
  state: string;
  settled: boolean;
  silent: number;
};
type Judge = { core: Core; jobQueues: JobQueues; runner: QueueConsumer; ownId: number | undefined };

// No worker could send a heartbeat while the database was down.
const list = `
  SELECT "id", "folder", "seat", "life", "state", "settled",
    CAST(EXTRACT(EPOCH FROM ${NOW} - GREATEST("beatAt", pg_postmaster_start_time() AT TIME ZONE 'UTC')) AS FLOAT) AS "silent"
  FROM "Worker"`;

/**
 * Finds the workers that have gone and hands on their runs. Every process does this, and any part may be done twice.
 * Silence counts only if `steady`: a process that was itself cut off cannot tell whether the others were too.
 */
export async function judgeWorkers(judge: Judge, { steady, first }: { steady: boolean; first: boolean }) {
  const { core, jobQueues, ownId } = judge;
  const folder = folderId(core.dataDir);
  for (const worker of await core.db.prisma.$queryRawUnsafe<Row[]>(list)) {
    const { id, life } = worker;
    if (id === ownId) continue;
    if (worker.state === "live") {
      const dead = worker.folder === folder && isSeatEmpty(core.dataDir, worker.seat);
      if (!dead && !(steady && worker.silent > LEASE_SECONDS)) continue;
      await core.db.prisma.worker.updateMany({ where: { id, life, state: "live" }, data: { state: "lost" } });
      core.logger.warn({ worker: id }, "A worker is lost; its runs are being reassigned");
    }
    if (!worker.settled) await settle(judge, worker);
    else if (!first && worker.silent > STRAGGLER_SECONDS) continue;
    const queues = await core.db.transaction(async (tx) =>
      jobQueues.send(tx, await jobQueues.take(tx, workerQueue(id), PASSED_AT_ONCE)),
    );
    announce(core.signals, queues);
  }
}

async function settle({ core, jobQueues, runner }: Judge, { id, life }: Row): Promise<void> {
  const { worker } = core.db.prisma;
  const unfinished = await withHolders(core, await findUnfinished(core));
  // Read after its runs: if it has come back, some of them may be new.
  const gone = await worker.findFirst({ where: { id, life, state: { not: "live" } } });
  if (!gone) return;

  const lost: Unfinished[] = [];
  const passed: Unfinished[] = [];
  for (const run of unfinished) {
    const standing = standingOf(run.head, run.job.runId);
    // Nothing records who had an instant step, or was stopping a run's children.
    if (standing === "instant" || standing === "over") passed.push(run);
    else if (run.holder !== id) continue;
    // A lost worker may only be late. Under their new ids, it can neither start nor end these runs.
    else if (standing === "started" || (standing === "queued" && gone.state === "lost")) lost.push(run);
    else passed.push(run);
  }
  await Promise.all(
    lost.map(({ job: { flowRunId, runId } }) =>
      runner.report(flowRunId, { type: "run_lost", run_id: runId }),
    ),
  );
  const jobs = passed.map(({ job, head }) => placed(job, head));
  const queues = await core.db.transaction((tx) => jobQueues.send(tx, jobs));
  await worker.updateMany({ where: { id, life }, data: { settled: true } });
  announce(core.signals, queues);
  // It may have died between a commit and its signal.
  core.signals.publish({ type: "missed" });
}

export async function withHolders(core: Core, runs: Unfinished[]) {
  const topOf = ({ head }: Unfinished) => topIdOf(head);
  const placements = await core.db.prisma.placement.findMany({
    where: { flowRunId: { in: [...new Set(runs.map(topOf))] } },
  });
  const holders = new Map(placements.map(({ flowRunId, workerId }) => [flowRunId, workerId]));
  return runs.map((run) => ({ ...run, holder: holders.get(topOf(run)) }));
}
