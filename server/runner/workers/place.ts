import type { Core } from "../../store/core.ts";
import type { SqlTransaction } from "../../store/database.ts";
import type { Commit } from "../../store/flow-run.ts";
import { standingOf } from "../jobs.ts";
import type { QueueConsumer } from "../queue.ts";
import { holdersOf, type JobQueues, type PlacedJob } from "./job-queues.ts";
import { NOW } from "./membership.ts";
import { bringWork, dropWork } from "./move-work.ts";
import { answerToStranding, strand } from "./stranded.ts";

/** A worker that is only being restarted should find its flow runs as it left them. */
const GRACE_SECONDS = 20;
const LOOK_AGAIN_SECONDS = 2;

type Placing = {
  core: Core;
  jobQueues: JobQueues;
  runner: QueueConsumer;
  tx: SqlTransaction;
  workerId: number;
};
type Gone = { name: string; host: string | null; silent: number; sibling: number | null };

/** Decides which worker owns each job. Returns this worker's own, and the queues that the others were passed on to. */
export async function place(
  placing: Placing,
  jobs: PlacedJob[],
): Promise<{ own: PlacedJob[]; queues: string[] }> {
  const { tx, jobQueues, workerId } = placing;
  await tx.query(
    `INSERT INTO "Placement" ("flowRunId", "workerId")
     SELECT DISTINCT "top", CAST(? AS INTEGER) FROM unnest(CAST(? AS INTEGER[])) AS "top" ORDER BY "top"
     ON CONFLICT DO NOTHING`,
    [workerId, `{${jobs.map(({ topId }) => topId)}}`],
  );
  const holders = await holdersOf(tx, jobs);
  const sorted: Record<Verdict, PlacedJob[]> = { own: [], other: [], later: [], done: [] };
  for (const job of jobs) {
    const holder = holders.get(job.topId);
    sorted[holder?.live ? (holder.id === workerId ? "own" : "other") : await move(placing, job)].push(job);
  }
  await jobQueues.send(tx, sorted.later, LOOK_AGAIN_SECONDS);
  return { own: sorted.own, queues: await jobQueues.send(tx, sorted.other) };
}

/** A follow-up goes to the worker that has the workspace and the agents' sessions. */
export async function placeFollowUps(tx: SqlTransaction, commits: Commit[]): Promise<void> {
  for (const {
    flowRun,
    events: [first],
  } of commits) {
    const earlier = first?.type === "started" && flowRun.parentId === null && first.follows?.earlier;
    if (!earlier) continue;
    await tx.query(
      `INSERT INTO "Placement" ("flowRunId", "workerId")
       SELECT CAST(? AS INTEGER), "workerId" FROM "Placement" WHERE "flowRunId" = ?`,
      [flowRun.id, earlier.at(-1) ?? 0],
    );
  }
}

type Verdict = "own" | "other" | "later" | "done";

/** For a job whose worker has gone. */
async function move({ core, tx, runner, workerId }: Placing, job: PlacedJob): Promise<Verdict> {
  const { topId, flowRunId, runId } = job;
  await tx.query(`SELECT 1 FROM "Placement" WHERE "flowRunId" = ? FOR UPDATE`, [topId]);
  const holder = (await holdersOf(tx, [job])).get(topId);
  if (holder?.live) return holder.id === workerId ? "own" : "other";
  const placeOn = async (id: number): Promise<Verdict> => {
    await tx.query(`UPDATE "Placement" SET "workerId" = ? WHERE "flowRunId" = ?`, [id, topId]);
    return id === workerId ? "own" : "other";
  };

  const [gone = { name: "that was removed", host: null, silent: Infinity, sibling: null }] =
    await tx.query<Gone>(
      `SELECT "name", "host", CAST(EXTRACT(EPOCH FROM ${NOW} - "beatAt") AS FLOAT) AS "silent",
       (SELECT "id" FROM "Worker" WHERE "folder" = gone."folder" AND "state" = 'live' ORDER BY "draining" LIMIT 1) AS "sibling"
     FROM "Worker" gone WHERE "id" = ?`,
      [holder?.id ?? 0],
    );
  const patient = gone.silent < GRACE_SECONDS;
  if (await bringWork(core, topId, { rebuild: !patient && gone.sibling === null, host: gone.host }))
    return placeOn(workerId);
  if (gone.sibling !== null) return placeOn(gone.sibling);
  if (patient) return "later";

  const head = await core.flowRuns.head(flowRunId);
  const standing = standingOf(head, runId);
  if (runId === undefined) return "own";
  if (standing !== "queued" && standing !== "started") return "own";
  const answer = await answerToStranding(core, head, runId);
  if (answer === "go_to") {
    await dropWork(core, topId, gone.host);
    return placeOn(workerId);
  }
  // After a retry the run stays queued, and its worker finds it on coming back.
  if (answer !== "retry") await runner.report(flowRunId, strand(head, runId, gone.name));
  return "done";
}
