import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { Refusal } from "../errors.ts";
import { decodeText } from "../flows/yaml/text-file.ts";
import { formatLimit, limits } from "../limits.ts";
import type { Store } from "../store/store.ts";
import { git, gitScript, runGit } from "../workspace/git/git.ts";
import { snapshot } from "../workspace/work/find-work.ts";
import { findWorkspace, inFiles, inSnapshots, isWorktree, type Worktree } from "../workspace/workspace.ts";

export async function worktreeOf(store: Store, flowRunId: number): Promise<Worktree> {
  const workspace = await findWorkspace(store, flowRunId);
  if (isWorktree(workspace)) return workspace;
  throw new Refusal("invalid", "improving a flow needs a worktree of its own, in a git repository");
}

export async function snapshotOf(store: Store, { flowRunId, start }: Worktree): Promise<string> {
  return (await snapshot(store, flowRunId)) ?? start;
}

/** A plain file's text in a snapshot, or null. Gates read this and not the disk, since this is what gets pushed. */
export async function fileIn(
  store: Store,
  worktree: Worktree,
  commit: string,
  path: string,
): Promise<string | null> {
  const place = inSnapshots(store, worktree);
  const listed = await git(place, "--literal-pathspecs", "ls-tree", "--long", commit, "--", path);
  const [mode, , blob = "", size] = listed.split(/\s+/);
  if (!mode?.startsWith("100")) return null;
  if (Number(size) > limits.flowFile)
    throw new Refusal("too_large", `${path} is larger than ${formatLimit(limits.flowFile)}`);
  return decodeText(await runGit(place, ["git", "cat-file", "blob", blob], buffer));
}

/** Leaves the worktree's branch at `onto`, with one file from a snapshot on top and nothing else. */
export async function keepOnly(
  store: Store,
  worktree: Worktree,
  onto: string,
  snapshot: string,
  path: string,
) {
  const script = `
git symbolic-ref HEAD "refs/heads/$1"
git reset --quiet --hard $2
git clean --quiet --force --force -d`;
  await gitScript(inFiles(store, worktree), script, worktree.branch, onto);
  await restoreFile(store, worktree, snapshot, path);
}

export async function restoreFile(
  store: Store,
  worktree: Worktree,
  snapshot: string,
  path: string,
): Promise<void> {
  const env = { GIT_ALTERNATE_OBJECT_DIRECTORIES: join(worktree.snapshotDir, "objects") };
  await git(
    inFiles(store, worktree, { env }),
    "--literal-pathspecs",
    "restore",
    "--source",
    snapshot,
    "--",
    path,
  );
}
