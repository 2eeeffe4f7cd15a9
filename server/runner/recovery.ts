import type { Core } from "../store/core.ts";
import { type FlowRunHead, IS_OPEN } from "../store/flow-run.ts";
import { type JobOfRun, jobsOf } from "./jobs.ts";

export type Unfinished = { job: JobOfRun; head: FlowRunHead };

export const unfinishedIn = (head: FlowRunHead): Unfinished[] => jobsOf(head).map((job) => ({ job, head }));

/** The jobs that the database says are due or under way. */
export async function findUnfinished(core: Core): Promise<Unfinished[]> {
  const busy = await core.flowRuns.heads({ where: { busy: 1 }, orderBy: { id: "asc" } });
  const unfinished = busy.flatMap(unfinishedIn);

  // A crash between a parent's stop and its children's would leave them open.
  const parents = await core.db.prisma.$queryRawUnsafe<
    { parentId: number | bigint; parentRunId: number | bigint }[]
  >(`
    SELECT DISTINCT "parentId", "parentRunId" FROM "FlowRun"
    WHERE ${IS_OPEN} AND "parentId" IS NOT NULL`);
  const known = new Set(unfinished.map(({ job }) => job.runId));
  for (const { parentId, parentRunId } of parents) {
    if (known.has(Number(parentRunId))) continue;
    const head = await core.flowRuns.head(Number(parentId));
    unfinished.push({ job: { type: "children", flowRunId: head.id, runId: Number(parentRunId) }, head });
  }
  return unfinished;
}
