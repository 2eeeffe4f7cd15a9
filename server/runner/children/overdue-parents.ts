import { system } from "../../engine/events.ts";
import { stopChildren } from "../../flow-runs/act.ts";
import { stepOf } from "../../flows/find-step.ts";
import type { Core } from "../../store/core.ts";
import type { FlowRunHead } from "../../store/flow-run.ts";
import { ledgerKeys, readLedgers } from "../../store/ledger.ts";
import type { Report } from "../report.ts";
import { timedOut } from "../work-clock.ts";

/** The `timeout` of a `flow` step, which bounds the working time of its child and of all below that. */
export type ParentLimit = { parentId: number; runId: number; childId: number; ms: number };

export async function limitsOver(core: Core, flowRun: FlowRunHead): Promise<ParentLimit[]> {
  const above = await core.flowRuns.above(flowRun);
  return above.flatMap(({ id, flow, state }, index) => {
    const child = above[index + 1] ?? flowRun;
    const step = stepOf(flow, state.step);
    const ms = "child_timeout_ms" in step ? step.child_timeout_ms : undefined;
    return ms && state.run?.id === child.parentRunId
      ? [{ parentId: id, runId: state.run.id, childId: child.id, ms }]
      : [];
  });
}

/** Fails each of these steps whose time is up, and stops its children. */
export async function failOverdueParents(core: Core, report: Report, limits: ParentLimit[]): Promise<void> {
  const keys = limits.map(({ childId }) => ledgerKeys.flowRun(childId));
  const ledgers = await readLedgers(core.db, keys);
  for (const { parentId, runId, childId, ms } of limits) {
    if ((ledgers.get(ledgerKeys.flowRun(childId))?.ms ?? 0) < ms) continue;
    await report(parentId, { type: "run_ended", run_id: runId, outcome: "failed", error: timedOut(ms) });
    await stopChildren(core, runId, system);
  }
}
