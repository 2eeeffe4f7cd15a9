import { join } from "node:path";
import { Refusal } from "../../errors.ts";
import type { DataFolder } from "../../settings/settings.ts";
import type { Store } from "../../store/store.ts";
import { shorten } from "../../text/shorten.ts";
import { linkObjects } from "../git/link-objects.ts";
import { readCommit } from "../snapshots.ts";
import { checkPresent, type GitWorkspace, isInGit, isWorktree, updateWorkspace } from "../workspace.ts";
import { holdsMoreThan, removeFiles } from "../worktrees/remove-worktree.ts";
import { applyChanges } from "./apply-changes.ts";
import { findWork, withWorkspace, workOf } from "./find-work.ts";
import { listIgnoredOutput, recordIgnoredOutput, writeIgnoredOutput } from "./ignored-files.ts";
import { deleteBranch } from "./project-branch.ts";
import { examineWork, type SaveOptions, saveWorktree, UnclearWork } from "./save-work.ts";

/**
 * Records the work of a parallel child that is done, and gives up its worktree: its parent merges from the snapshots,
 * so a fan-out of any width holds only a few at a time. Only one that made commits gets a branch in the project.
 */
export async function releaseChild(store: Store, flowRunId: number, options: SaveOptions): Promise<void> {
  await withWorkspace(store, flowRunId, async (child) => {
    if (!isWorktree(child) || child.stage !== "ready") return;
    const { files, doubt } = await examineWork(store, child, options);
    if (doubt) throw new UnclearWork(child, doubt);
    const ignoredOutput = await recordIgnoredOutput(store, child, files.status);
    const hasCommits = files.status.head !== child.firstHead;
    if (child.saved || hasCommits) await saveWorktree(store, child, { ...options, provisional: !hasCommits });
    await updateWorkspace(store, child, { stage: "saved", ignoredOutput, saveProblem: null });
    if (await holdsMoreThan(store, child, workOf(child).after, files)) return;
    // Clean-up tries again.
    await removeFiles(store, child).catch((err) =>
      store.logger.warn({ err, flowRunId }, "Could not remove a worktree"),
    );
  });
}

/**
 * Applies the changes of released children to their parent's files, in order. Doing it again changes nothing.
 * Returns the paths that conflict, for each child that has some; none of that child's changes is applied.
 */
export async function mergeInto(
  store: Store,
  parentId: number,
  childIds: number[],
): Promise<Map<number, string>> {
  const rows = new Map<number, GitWorkspace>();
  for (let at = 0; at < childIds.length; at += 500) {
    const where = { flowRunId: { in: childIds.slice(at, at + 500) }, kind: "worktree" };
    for (const row of await store.db.prisma.workspace.findMany({ where }))
      if (isInGit(row)) rows.set(row.flowRunId, row);
  }
  const children = childIds
    .flatMap((id) => rows.get(id) ?? [])
    .filter((child) => child.ignoredOutput || workOf(child).after !== child.start);
  if (children.length === 0) return new Map();
  const conflicts = await withWorkspace(store, parentId, (parent) => merge(store, parent, children));
  if (conflicts) return conflicts;
  throw new Refusal("not_found", `Flow run ${parentId} has no workspace in git.`);
}

async function merge(
  store: Store,
  parent: GitWorkspace,
  children: GitWorkspace[],
): Promise<Map<number, string>> {
  await checkPresent(store, parent);
  const { files, doubt } = await findWork(store, parent);
  if (doubt && isWorktree(parent)) throw new UnclearWork(parent, doubt);
  const conflicts = await findIgnoredConflicts(store, children);
  const merging = children.filter(({ flowRunId }) => !conflicts.has(flowRunId));
  for (const child of merging)
    await linkObjects(join(child.snapshotDir, "objects"), join(parent.snapshotDir, "objects"));

  const changes = merging.map((child) => ({ from: child.start, to: workOf(child).after }));
  const outcomes = await applyChanges(store, parent, files.snapshot, changes);
  for (const [index, { flowRunId }] of merging.entries())
    if (outcomes[index]) conflicts.set(flowRunId, outcomes[index]);
  const merged = merging.filter(({ flowRunId }) => !conflicts.has(flowRunId));
  await writeIgnoredOutput(
    store,
    parent,
    merged.flatMap((child) => child.ignoredOutput ?? []),
  );
  await findWork(store, parent);
  for (const child of merged) {
    const { after } = workOf(child);
    // A branch that it got while it waited is of no more use, unless it has commits of the child's own.
    const isSpent =
      isWorktree(child) &&
      child.stage === "removed" &&
      child.saved &&
      (await readCommit(store, child, after)).head === child.firstHead &&
      (await deleteBranch(store, child));
    await updateWorkspace(store, child, {
      start: after,
      ignoredOutput: null,
      ...(isSpent && { saved: null }),
    });
  }
  return conflicts;
}

/** Ignored files are not merged line by line: two children must not write the same one differently. */
async function findIgnoredConflicts(
  store: DataFolder,
  children: GitWorkspace[],
): Promise<Map<number, string>> {
  const conflicts = new Map<number, string>();
  const written = new Map<string, string>();
  for (const child of children) {
    const files = child.ignoredOutput
      ? [...(await listIgnoredOutput(store, child, child.ignoredOutput))]
      : [];
    const clashing = files
      .filter(([path, blob]) => (written.get(path) ?? blob) !== blob)
      .map(([path]) => path);
    if (clashing.length > 0) conflicts.set(child.flowRunId, shorten(clashing.join(", "), 300));
    else for (const [path, blob] of files) written.set(path, blob);
  }
  return conflicts;
}
