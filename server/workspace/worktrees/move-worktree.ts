import { existsSync } from "node:fs";
import { basename, join, relative } from "node:path";
import type { DataFolder } from "../../settings/settings.ts";
import type { Store } from "../../store/store.ts";
import { git, objectFormatOf } from "../git/git.ts";
import { linkObjects, namesIn } from "../git/link-objects.ts";
import { mirrorOf, syncMirror } from "../git/mirror.ts";
import { createSnapshotDir, hasSnapshot, keepSnapshots, snapshotDirOf } from "../snapshots.ts";
import { workOf } from "../work/find-work.ts";
import { type GitWorkspace, inProject, updateWorkspace } from "../workspace.ts";
import { freeFolder } from "./check-out-worktree.ts";

/** Whether this machine has the workspace's last files: in its snapshots, or as saved in the project's repository. */
export async function canReach(store: DataFolder, workspace: GitWorkspace): Promise<boolean> {
  if (hasSnapshot(workspace, workOf(workspace).after)) return true;
  const commit = commitInProject(workspace);
  if (!commit) return false;
  return (await git(inProject(store, workspace), "cat-file", "-t", commit).catch(() => "")) === "commit";
}

function commitInProject({ work, start, saved, savedWork }: GitWorkspace): string | null {
  return (work ?? start) === savedWork ? saved : (work ?? start);
}

/** Moves a worktree that `canReach` accepts into this data folder. Its next run makes it again from its last files. */
export async function moveWorktree(store: Store, workspace: GitWorkspace): Promise<void> {
  const { flowRunId, gitDir, base, firstHead, workBase, saved, snapshotDir: old } = workspace;
  const { after } = workOf(workspace);
  const work = hasSnapshot(workspace, after) ? after : commitInProject(workspace);
  const root = freeFolder(store, basename(workspace.root));
  const moved = {
    stage: "reserved",
    root,
    path: join(root, relative(workspace.root, workspace.path)),
    mirror: mirrorOf(store.dataDir, gitDir),
    snapshotDir: snapshotDirOf(store.dataDir, flowRunId),
    work,
    ...(work !== after && { savedWork: work }),
  };
  const here = { ...workspace, ...moved };
  await syncMirror(store, here, { force: true });
  if (existsSync(workspace.mirror))
    await linkObjects(join(workspace.mirror, "objects"), join(here.mirror, "objects"));
  createSnapshotDir(here, objectFormatOf(base));
  await linkObjects(join(old, "objects"), join(here.snapshotDir, "objects"));
  keepSnapshots(here, work, firstHead, workBase, saved, ...(await namesIn(join(old, "refs/snapshots"))));
  await updateWorkspace(store, workspace, moved);
}
