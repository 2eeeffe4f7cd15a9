import type { DataFolder } from "../../settings/settings.ts";
import { git } from "../git/git.ts";
import { syncMirror } from "../git/mirror.ts";
import { inSnapshots, type Worktree } from "../workspace.ts";
import { workOf } from "./find-work.ts";

/**
 * Finds the files that unpublished commits wrote and that the diff does not show, because a later commit deleted or
 * restored them. Also returns those commits, and the `parents` that one commit in their place would have.
 */
export async function findUnshownFiles(store: DataFolder, worktree: Worktree, commit: string) {
  const place = inSnapshots(store, worktree);
  const lines = async (input: string, ...args: string[]) =>
    (await git({ ...place, input }, ...args)).split("\n").filter(Boolean);
  const { before } = workOf(worktree);
  const onForge = (await syncMirror(store, worktree)).get(`refs/remotes/origin/${worktree.pushedBranch}`);
  const published = [before, worktree.pushedCommit ?? before, onForge?.commit ?? before];
  const listed = await lines("", "rev-list", "--boundary", "--ignore-missing", commit, "--not", ...published);
  const commits = listed.filter((line) => !line.startsWith("-"));
  const boundary = listed.flatMap((line) => (line.startsWith("-") ? line.slice(1) : []));
  if (commits.length < 2) return { files: [], commits, parents: boundary };

  // Each line of input is a commit, and optionally the one to compare it with.
  const changesIn = async (list: string[]) => {
    const options = ["-r", "-c", "--root", "-M100%", "--no-commit-id", "--name-status"];
    const changes = await lines(`${list.join("\n")}\n`, "diff-tree", "--stdin", ...options);
    return changes.map((line) => line.split("\t")).filter(([status]) => !/^D+$/.test(status ?? ""));
  };
  const parents = await lines("", "merge-base", "--independent", ...boundary);
  const history = await changesIn(commits);
  const shown = await changesIn([before, ...parents].map((from) => `${commit} ${from}`));
  const moved = history.flatMap(([status, from]) => (status === "R100" ? from : []));
  const known = new Set([...shown.map((change) => change.at(-1)), ...moved]);
  const files = history.flatMap((change) => change.at(-1) ?? []).filter((path) => !known.has(path));
  return { files: [...new Set(files)], commits, parents };
}
