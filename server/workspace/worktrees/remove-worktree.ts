import { existsSync } from "node:fs";
import { rm } from "node:fs/promises";
import { execa } from "execa";
import type { DataFolder } from "../../settings/settings.ts";
import type { Store } from "../../store/store.ts";
import { treeOf } from "../snapshots.ts";
import { findLeftOut, hasSideWork } from "../work/check-work.ts";
import { withWorkspace } from "../work/find-work.ts";
import { deleteBranch } from "../work/project-branch.ts";
import { type Files, readFiles } from "../work/read-files.ts";
import { isPresent, isWorktree, updateWorkspace, type Worktree } from "../workspace.ts";

/**
 * Removes a worktree unless it holds the only copy of something, and returns whether it has gone. Its snapshots stay,
 * so its diff can still be read. With `discard`, it goes in any case, and so does its branch.
 */
export async function removeWorktree(
  store: Store,
  flowRunId: number,
  { discard = false } = {},
): Promise<boolean> {
  const removed = await withWorkspace(store, flowRunId, async (worktree) => {
    if (!isWorktree(worktree)) return false;
    const { stage, saved, firstHead } = worktree;
    // Nobody has worked in one that a stop caught before its files were checked out.
    const isUnused = stage === "reserved" && !worktree.work;
    const wasDeleted = stage === "saved" && !existsSync(worktree.root);
    if (!discard && stage !== "removing" && !isUnused && !wasDeleted) {
      if (!isPresent(worktree)) return false;
      if (await holdsMoreThan(store, worktree, saved ?? worktree.start, await readFiles(store, worktree)))
        return false;
    }
    await removeFiles(store, worktree);
    if ((discard || !saved || saved === firstHead) && (await deleteBranch(store, worktree)))
      await updateWorkspace(store, worktree, { branch: null });
    return true;
  });
  return removed ?? false;
}

/** Whether the worktree has files or commits that `kept` lacks. */
export async function holdsMoreThan(
  store: DataFolder,
  worktree: Worktree,
  kept: string,
  files: Files,
): Promise<boolean> {
  const now = files.snapshot;
  if (now !== kept && (await treeOf(store, worktree, now)) !== (await treeOf(store, worktree, kept)))
    return true;
  return Boolean(await findLeftOut(store, worktree, files, "--all")) || hasSideWork(store, worktree, kept);
}

/** The stage comes first, so that a removal which fails half-way is taken up again. */
export async function removeFiles(store: Store, worktree: Worktree): Promise<void> {
  await updateWorkspace(store, worktree, { stage: "removing" });
  await removeFolder(worktree.root);
  await updateWorkspace(store, worktree, { stage: "removed" });
}

/** Go's module cache, for one, makes its folders read-only. */
export async function removeFolder(folder: string): Promise<void> {
  const remove = () => rm(folder, { recursive: true, force: true, maxRetries: 3 });
  await remove().catch(async () => {
    await execa("chmod", ["-R", "u+rwX", folder], { reject: false });
    await remove();
  });
}
