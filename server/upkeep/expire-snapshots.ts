import { existsSync, realpathSync } from "node:fs";
import { sep } from "node:path";
import type { Store } from "../store/store.ts";
import { compactMirror } from "../workspace/git/compact-mirror.ts";
import { removeFolder } from "../workspace/worktrees/remove-worktree.ts";
import { endedBefore } from "./ended-before.ts";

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
  const where = { mirror: { startsWith: realpathSync(store.dataDir) + sep } };
  for (const { gitDir, mirror } of await store.db.prisma.workspace.groupBy({
    by: ["gitDir", "mirror"],
    where,
  }))
    if (gitDir && mirror && !signal?.aborted) await compactMirror(store, { gitDir, mirror });
}
