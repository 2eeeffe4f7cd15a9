import { finishWorktree } from "../workspace/finish-worktrees.ts";
import type { Ending, RunContext } from "./run-context.ts";

/** The last run of a flow run that has reached its end. A child leaves its work to its parent. */
export async function saveRun({ core, flowRun }: RunContext): Promise<Ending> {
  if (flowRun.parentId === null) await finishWorktree(core, flowRun.id);
  return { outcome: "saved" };
}
