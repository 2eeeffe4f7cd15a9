import { existsSync } from "node:fs";
import { join } from "node:path";
import { Refusal } from "../errors.ts";
import type { DataFolder } from "../settings/settings.ts";
import type { Workspace } from "../store/generated/sqlite/client.ts";
import type { Store } from "../store/store.ts";
import type { GitPlace } from "./git/git.ts";
import { stepFiles } from "./step-files.ts";

export type { Workspace };

type GitColumn = "root" | "gitDir" | "mirror" | "snapshotDir" | "base" | "start";

export type GitWorkspace = Workspace & Record<GitColumn, string>;

/** A workspace with a repository and a branch of its own. */
export type Worktree = GitWorkspace & { branch: string; firstHead: string };

/** The `baseBranch` of a worktree whose branch shares no history with the checkout. */
export const NO_COMMIT_YET = "";

export function findWorkspace(store: Store, flowRunId: number): Promise<Workspace | null> {
  return store.db.prisma.workspace.findUnique({ where: { flowRunId } });
}

/** Stores the changes, and makes them in `workspace` too. */
export async function updateWorkspace(
  store: Store,
  workspace: Workspace | number,
  data: Partial<Workspace>,
): Promise<void> {
  const flowRunId = typeof workspace === "number" ? workspace : workspace.flowRunId;
  await store.db.prisma.workspace.updateMany({ where: { flowRunId }, data });
  if (typeof workspace !== "number") Object.assign(workspace, data);
}

export function isInGit(workspace: Workspace | null): workspace is GitWorkspace {
  return Boolean(workspace?.snapshotDir);
}

/** Whether it is a worktree that has its branch, which only one that was cleaned up can lack. */
export function isWorktree(workspace: Workspace | null): workspace is Worktree {
  return isInGit(workspace) && workspace.branch !== null;
}

/** Whether its branch holds changes that have not been merged from here. It asks no git, so any list can ask. */
export function hasUnmergedWork(
  workspace: Pick<Workspace, "branch" | "saved" | "base" | "workBase" | "mergedWork">,
): boolean {
  const { branch, saved, base, workBase, mergedWork } = workspace;
  return branch !== null && saved !== null && saved !== (workBase ?? base) && saved !== mergedWork;
}

export function isPresent({ stage, path, root }: Workspace): boolean {
  // Without its `.git`, git would take a worktree for part of whatever repository lies around it.
  const isWhole = existsSync(path) && (root === null || existsSync(join(root, ".git")));
  return isWhole && !["reserved", "removing", "removed"].includes(stage);
}

/** A worktree that is missing fails once, and is then made again from its last snapshot. */
export async function checkPresent(store: Store, workspace: Workspace): Promise<void> {
  if (isPresent(workspace)) return;
  const { kind, flowRunId, path, stage } = workspace;
  if (kind !== "worktree")
    throw new Refusal(
      "not_found",
      `The project's folder ${path} is missing, or is no longer in its git repository.`,
    );
  const missing = `The worktree of flow run ${flowRunId} is missing from ${path}.`;
  if (stage !== "ready" && stage !== "checked_out") throw new Refusal("not_found", missing);
  await updateWorkspace(store, workspace, { stage: "reserved" });
  throw new Refusal(
    "not_found",
    `${missing} Retry makes it again, with the files that the last run left, except ignored ones.`,
  );
}

/** For git among the workspace's files. It has a step's rights, and can also read the snapshots. */
export function inFiles(store: DataFolder, workspace: GitWorkspace, more: Partial<GitPlace> = {}): GitPlace {
  const { kind, path, root, gitDir, mirror, snapshotDir } = workspace;
  const files = stepFiles(workspace, kind === "worktree" ? gitDir.replace(/\/\.git$/, "") : path);
  const sandbox = { ...files, readOnly: [...files.readOnly, mirror, snapshotDir] };
  const location = kind === "worktree" && { GIT_DIR: join(root, ".git"), GIT_WORK_TREE: root };
  const env = { ...location, SNAPSHOTS: snapshotDir, ...more.env };
  return { store, cwd: root, sandbox, ...more, env };
}

/** For git in the bare repository of the workspace's snapshots, which only the server writes. */
export function inSnapshots(store: DataFolder, { snapshotDir }: GitWorkspace): GitPlace {
  return { store, cwd: snapshotDir, env: { GIT_DIR: snapshotDir } };
}

/** For git in the project's repository. */
export function inProject(store: DataFolder, { gitDir }: { gitDir: string }): GitPlace {
  return { store, cwd: gitDir, env: { GIT_DIR: gitDir } };
}
