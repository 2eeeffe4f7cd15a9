import type { DataFolder } from "../settings/settings.ts";
import type { Store } from "../store/store.ts";
import { syncMirror } from "./git/mirror.ts";
import { withFiles } from "./work/find-work.ts";
import { freeBranchName } from "./work/project-branch.ts";
import { findWorkspace, isInGit, isPresent, type Workspace } from "./workspace.ts";

/**
 * Hands the workspace of an earlier flow run to its follow-up, with the folder, the branch and the pull request.
 * From then on, nothing that is done for the earlier one can touch them.
 */
export async function inheritWorkspace(store: Store, flowRunId: number, earlier: number[]) {
  const table = store.db.prisma.workspace;
  const holder = await table.findFirst({
    where: { flowRunId: { in: earlier } },
    select: { flowRunId: true },
  });
  if (!holder) return null;
  // After a save or a clean-up that is under way.
  return withFiles(store, holder.flowRunId, async () => {
    const workspace = await findWorkspace(store, holder.flowRunId);
    const data = workspace && { flowRunId, ...(await toMakeAgain(store, workspace)) };
    return data && table.update({ where: holder, data });
  });
}

/** What lets `openWorkspace` make a worktree again that was cleaned up. */
async function toMakeAgain(store: DataFolder, workspace: Workspace): Promise<Partial<Workspace>> {
  if (workspace.kind !== "worktree" || !isInGit(workspace) || isPresent(workspace)) return {};
  if (workspace.branch !== null) return { stage: "removed" };
  // Clean-up deletes a branch that holds no work.
  const branch = freeBranchName(await syncMirror(store, workspace), workspace.flowRunId);
  return { stage: "removed", branch, saved: null, savedWork: null };
}
