import type { Operation, OperationContext } from "../../flow-runs/operation.ts";
import { findStep } from "../../flows/find-step.ts";
import { readHistory } from "../../store/read-flow-runs.ts";
import { hasSnapshot, treeOf } from "../../workspace/snapshots.ts";
import { snapshot } from "../../workspace/work/find-work.ts";
import { findWorkspace, isInGit } from "../../workspace/workspace.ts";

export const changedSince: Operation<"changed_since"> = async (context, { step }) => {
  const before = await treeAfter(context, step);
  const workspace = await gitWorkspace(context);
  const now = await snapshot(context.core, workspace.flowRunId);
  return { changed: !now || before !== (await treeOf(context.core, workspace, now)) };
};

/** The git tree of the files as a step's last run left them. Null if it has not run, or its snapshot is gone. */
export async function treeAfter(context: OperationContext, id: string): Promise<string | null> {
  const { core, flowRun } = context;
  const step = findStep(flowRun.flow, id);
  if (!step) throw new Error(`this flow has no step "${id}"`);
  if (!["run", "prompt"].includes(step.kind) || step.for_each !== undefined)
    throw new Error(
      `files are recorded only after a run or prompt step without for_each, and "${id}" is not one`,
    );
  const workspace = await gitWorkspace(context);
  const seq = flowRun.state.steps.get(id)?.seq;
  const [event] = seq ? await readHistory(core.db.prisma, flowRun.id, { where: { seq } }) : [];
  const after = event?.type === "run_ended" && event.changes?.after;
  return after && hasSnapshot(workspace, after) ? treeOf(core, workspace, after) : null;
}

async function gitWorkspace(context: OperationContext) {
  const workspace = await findWorkspace(context.core, (await context.workspace()).flowRunId);
  if (isInGit(workspace)) return workspace;
  throw new Error("telling whether files have changed needs a git repository");
}
