import { existsSync, realpathSync } from "node:fs";
import { messageOf } from "../errors.ts";
import { DAY_MS } from "../flows/duration.ts";
import { isTrial, originIn } from "../store/flow-run.ts";
import type { Store } from "../store/store.ts";
import { compactMirror } from "../workspace/git/compact-mirror.ts";
import { isInGit } from "../workspace/workspace.ts";
import { freeInstalled } from "../workspace/worktrees/free-installed.ts";
import { removeFolder, removeWorktree } from "../workspace/worktrees/remove-worktree.ts";

export function endedBefore({ db }: Store, id: number, now: Date | number, days: number, projectId?: number) {
  const since = { lte: new Date(Number(now) - days * DAY_MS) };
  return db.prisma.flowRun.findFirst({ where: { id, projectId, lane: "ended", since } });
}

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

/** Snapshots expire with the logs, once their worktree is gone. Returns how many flow runs lost theirs. */
export async function expireSnapshots(store: Store, now: number, signal?: AbortSignal): Promise<number> {
  const days = store.settings().keep_logs_days;
  const where = { OR: [{ kind: "project" }, { stage: "removed" }], snapshotDir: { not: null } };
  const select = { flowRunId: true, snapshotDir: true };
  let count = 0;
  for (const { flowRunId, snapshotDir } of await store.db.prisma.workspace.findMany({ where, select })) {
    if (signal?.aborted) break;
    const ended = snapshotDir && existsSync(snapshotDir) && (await endedBefore(store, flowRunId, now, days));
    // A parent that is still open may yet merge from them.
    if (!ended || (ended.parentId && !(await endedBefore(store, ended.parentId, now, days)))) continue;
    await removeFolder(snapshotDir);
    count++;
  }
  return count;
}

/** Frees the disk that only the mirrors in this data folder hold. */
export async function compactMirrors(store: Store, signal?: AbortSignal): Promise<void> {
  const where = { mirror: { startsWith: realpathSync(store.dataDir) } };
  for (const { gitDir, mirror } of await store.db.prisma.workspace.groupBy({
    by: ["gitDir", "mirror"],
    where,
  }))
    if (gitDir && mirror && !signal?.aborted) await compactMirror(store, { gitDir, mirror });
}
