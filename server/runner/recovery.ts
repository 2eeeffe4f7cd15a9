import { kindOf, stepOf } from "../engine/steps.ts";
import type { Core } from "../flow-runs/core.ts";
import { withOutcomes } from "../store/read-flow-runs.ts";
import type { Job } from "./job.ts";

type Unfinished =
  | { type: "queued"; job: Job }
  /** It has started. If this process does not have it, the one that did is gone. */
  | { type: "started"; flowRunId: number; runId: number }
  | { type: "children"; parentId: number; runId: number };

/** The work that the database says is due or under way. */
export async function* findUnfinished(core: Core): AsyncGenerator<Unfinished> {
  const { prisma } = core.db;
  for (const head of await core.flowRuns.heads({ where: { busy: 1 }, orderBy: { id: "asc" } })) {
    const { run, wait } = head.state;
    const job = async (runId: number, role: Job["role"]) => ({
      flowRun: await withOutcomes(prisma, head),
      runId,
      role,
    });
    if (wait?.proposer !== undefined) yield { type: "queued", job: await job(wait.proposer, "proposer") };
    if (!run || run.phase === "parked") continue;
    const kind = run.role === "step" ? kindOf(stepOf(head.flow, run.step)) : undefined;
    if (run.phase === "queued" || kind === "set") yield { type: "queued", job: await job(run.id, run.role) };
    else if (kind === "flow") yield { type: "children", parentId: head.id, runId: run.id };
    else yield { type: "started", flowRunId: head.id, runId: run.id };
  }

  // A crash between a parent's stop and its children's would leave them open.
  const orphans = await prisma.$queryRaw<{ parentId: number | bigint; parentRunId: number | bigint }[]>`
    SELECT DISTINCT child."parentId", child."parentRunId"
    FROM "FlowRun" child JOIN "FlowRun" parent ON parent."id" = child."parentId"
    WHERE child."lane" IN ('queued', 'running', 'needs_you') AND parent."lane" IN ('needs_you', 'ended')`;
  for (const { parentId, parentRunId } of orphans)
    yield { type: "children", parentId: Number(parentId), runId: Number(parentRunId) };
}
