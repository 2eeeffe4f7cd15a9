import type { Changes } from "../engine/events.ts";
import { Refusal } from "../errors.ts";
import type { DataFolder } from "../settings/settings.ts";
import type { Store } from "../store/store.ts";
import { checkCommit, git } from "./git/git.ts";
import { findWorkspace, isInGit } from "./workspace.ts";

export type ChangedFile = {
  path: string;
  /** Set for a renamed file. */
  old_path: string | null;
  status: "added" | "deleted" | "modified" | "renamed";
  binary: boolean;
  added: number;
  removed: number;
};

/** Plumbing, so that the user's diff settings change nothing. */
export const diffTree = ["diff-tree", "-r", "--find-renames", "--no-ext-diff", "--no-textconv"];

const statuses: Record<string, ChangedFile["status"]> = { A: "added", D: "deleted", R: "renamed" };

/** How much changed between two snapshots. */
export async function changesBetween(
  store: Store,
  flowRunId: number,
  before: string,
  after: string,
): Promise<Changes> {
  if (before === after) return totalOf([], before, after);
  const workspace = await findWorkspace(store, flowRunId);
  if (!isInGit(workspace)) throw new Refusal("not_found", `Flow run ${flowRunId} has no workspace in git.`);
  return totalOf(await changedFiles(store, workspace.snapshotDir, before, after), before, after);
}

export function totalOf(files: ChangedFile[], before: string, after: string): Changes {
  const sum = (key: "added" | "removed") => files.reduce((total, file) => total + file[key], 0);
  return { files: files.length, added: sum("added"), removed: sum("removed"), before, after };
}

export async function changedFiles(
  store: DataFolder,
  gitDir: string,
  before: string,
  after: string,
): Promise<ChangedFile[]> {
  const commits = [checkCommit(before), checkCommit(after)];
  const output = await git({ store, cwd: gitDir }, ...diffTree, "-z", "--raw", "--numstat", ...commits);
  const fields = output.split("\0");
  let at = 0;
  const next = () => fields[at++] ?? "";

  // First every file's status and path, then every file's counts in the same order.
  const names = [];
  while (fields[at]?.startsWith(":")) {
    const status = statuses[next().split(" ")[4]?.[0] ?? ""] ?? "modified";
    names.push({ status, old_path: status === "renamed" ? next() : null, path: next() });
  }
  return names.map((name) => {
    const [added, removed] = next().split("\t");
    if (name.old_path !== null) at += 2;
    return { ...name, binary: added === "-", added: Number(added) || 0, removed: Number(removed) || 0 };
  });
}
