import { existsSync } from "node:fs";
import { messageOf } from "../errors.ts";
import { isTrial, originIn } from "../store/flow-run.ts";
import type { Store } from "../store/store.ts";
import { isInGit } from "../workspace/workspace.ts";
import { freeInstalled } from "../workspace/worktrees/free-installed.ts";
import { removeWorktree } from "../workspace/worktrees/remove-worktree.ts";
import { endedBefore } from "./ended-before.ts";

/** Removes the worktrees of flow runs that ended long enough ago and hold no unsaved work. Returns their ids. */
export async function cleanWorktrees(
  store: Store,
  now: Date | number,
  signal?: AbortSignal,
  { days = store.settings().keep_worktrees_days, projectId }: { days?: number; projectId?: number } = {},
): Promise<number[]> {
  const removed: number[] = [];
  const where = { kind: "worktree", stage: { not: "removed" } };
  for (const workspace of await store.db.prisma.workspace.findMany({ where })) {
    if (signal?.aborted) break;
    const { flowRunId, stage } = workspace;
    // Another worker may have it.
    if (!isInGit(workspace) || !existsSync(workspace.snapshotDir)) continue;
    const due = await endedBefore(store, flowRunId, now, stage === "removing" ? 0 : days, projectId);
    try {
      if (due && (await removeWorktree(store, flowRunId, { discard: isTrial({ origin: originIn(due) }) })))
        removed.push(flowRunId);
      else if (projectId === undefined) await freeInstalled(store, flowRunId);
    } catch (error) {
      store.logger.warn(
        { flowRunId, reason: messageOf(error) },
        "Could not remove a worktree, and will try again",
      );
    }
  }
  return removed;
}
