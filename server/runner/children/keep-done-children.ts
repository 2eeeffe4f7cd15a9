import { own } from "../../engine/state.ts";
import { stepOf } from "../../engine/steps.ts";
import { namesStep } from "../../flows/reads-result.ts";
import type { Core } from "../../store/core.ts";
import type { FlowRunHead } from "../../store/flow-run.ts";
import { readHistory } from "../../store/read-flow-runs.ts";

const MOVED_AT_ONCE = 500;

/**
 * Hands the children that a failed run had finished to its retry, so that no item is deployed or paid for twice.
 * One that the step rejected is left out.
 */
export async function keepDoneChildren(
  { db: { prisma } }: Core,
  { id, flow, state }: FlowRunHead,
  runId: number,
): Promise<void> {
  // Only the step's own error and count have changed since. A list that reads them may now hold other items.
  if (namesStep(stepOf(flow, state.step).for_each ?? null, state.step)) return;
  const [last] = await readHistory(prisma, id, { where: { seq: own(state.steps, state.step)?.seq ?? 0 } });
  if (last?.type !== "run_ended" || last.outcome !== "failed") return;
  const rejected = new Set(last.rejected);
  const done = await prisma.flowRun.findMany({
    where: { parentRunId: last.run_id, status: "done" },
    select: { id: true },
  });
  const kept = done.map((child) => child.id).filter((child) => !rejected.has(child));
  const moves = [];
  while (kept.length > 0) {
    const where = { id: { in: kept.splice(0, MOVED_AT_ONCE) } };
    moves.push(prisma.flowRun.updateMany({ where, data: { parentRunId: runId } }));
  }
  await prisma.$transaction(moves);
}
