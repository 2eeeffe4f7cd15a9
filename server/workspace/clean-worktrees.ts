import { existsSync } from "node:fs";
import { messageOf } from "../errors.ts";
import { DAY_MS } from "../flows/duration.ts";
import { isTrial, originIn } from "../store/flow-run.ts";
import type { Store } from "../store/store.ts";
import { discardWorktree, removeIfSaved } from "./remove-worktree.ts";
import { isWorktree } from "./workspace.ts";

/** Removes the worktrees of flow runs that ended long enough ago and hold no unsaved work. Gives their ids. */
export async function cleanWorktrees(
  store: Store,
  now: Date | number,
  signal?: AbortSignal,
): Promise<number[]> {
  const { prisma } = store.db;
  const endedBy = new Date(Number(now) - store.settings().keep_worktrees_days * DAY_MS);
  const removed: number[] = [];
  for (const workspace of await prisma.workspace.findMany({
    where: { kind: "worktree", stage: { not: "removed" } },
  })) {
    if (signal?.aborted) break;
    const { flowRunId } = workspace;
    const due = await prisma.flowRun.findFirst({
      where: { id: flowRunId, lane: "ended", since: { lte: endedBy } },
      select: { origin: true },
    });
    if (!due || !isWorktree(workspace) || !existsSync(workspace.root)) continue;
    try {
      if (isTrial({ origin: originIn(due) })) await discardWorktree(store, workspace);
      else if (!(await removeIfSaved(store, workspace))) continue;
      removed.push(flowRunId);
    } catch (error) {
      store.logger.warn({ flowRunId, reason: messageOf(error) }, "Kept a worktree that could not be removed");
    }
  }
  return removed;
}
