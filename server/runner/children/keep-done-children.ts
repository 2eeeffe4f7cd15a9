import { stepOf } from "../../flows/find-step.ts";
import { namesStep } from "../../flows/reads-result.ts";
import type { Core } from "../../store/core.ts";
import type { FlowRunHead } from "../../store/flow-run.ts";
import { readHistory } from "../../store/read-flow-runs.ts";

/**
 * Hands the children that a failed run had finished to its retry, so that no item is deployed or paid for twice.
 * One that the step rejected is left out.
 */
export async function keepDoneChildren(
  { db: { prisma }, flowRuns }: Core,
  { id, flow, state }: FlowRunHead,
  runId: number,
): Promise<void> {
  // Only the step's own error and count have changed since. A list that reads them may now hold other items.
  if (namesStep(stepOf(flow, state.step).for_each ?? null, state.step)) return;
  const [last] = await readHistory(prisma, id, { where: { seq: state.steps.get(state.step)?.seq ?? 0 } });
  if (last?.type !== "run_ended" || last.outcome !== "failed") return;
  const rejected = new Set(last.rejected);
  const done = await prisma.flowRun.findMany({
    where: { parentRunId: last.run_id, status: "done" },
    select: { id: true },
  });
  const kept = done.map((child) => child.id).filter((child) => !rejected.has(child));
  await flowRuns.moveChildren(kept, runId);
}
