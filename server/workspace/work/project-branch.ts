import { existsSync, globSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Refusal } from "../../errors.ts";
import type { DataFolder } from "../../settings/settings.ts";
import { git, gitScript } from "../git/git.ts";
import type { ProjectRefs } from "../git/mirror.ts";
import { readIfPresent } from "../git/small-files.ts";
import { inProject, type Worktree } from "../workspace.ts";
import { copyLargeFiles } from "./large-files.ts";

/** Git holds a ref's lock for a moment. One that is older was left by a process that died. */
const STALE_LOCK_MS = 2000;

/** The first name that neither the project nor its origin has. */
export function freeBranchName(refs: ProjectRefs, flowRunId: number): string {
  // A branch named needs-you leaves no room for others below that name.
  const wanted = refs.has("refs/heads/needs-you") ? `needs-you-${flowRunId}` : `needs-you/${flowRunId}`;
  const taken = [...refs.keys()].map((name) => `${name.replace(/^refs\/(heads|remotes\/origin)\//, "")}/`);
  for (let count = 1; ; count++) {
    const name = count === 1 ? wanted : `${wanted}-${count}`;
    if (!taken.some((each) => each.startsWith(`${name}/`))) return name;
  }
}

/** The user's checkout that is on the flow run's branch, if one is. */
export async function checkoutOn(store: DataFolder, worktree: Worktree): Promise<string | undefined> {
  const ref = `refs/heads/${worktree.branch}`;
  const folder = await git(inProject(store, worktree), "for-each-ref", "--format=%(worktreepath)", ref);
  return folder && existsSync(folder) ? folder : undefined;
}

/** Copies a commit to the project's repository, and moves the branch to it if that is still at `tip`. */
export async function moveBranch(
  store: DataFolder,
  worktree: Worktree,
  commit: string,
  tip: string | undefined,
) {
  const place = inProject(store, worktree);
  const { snapshotDir, branch } = worktree;
  const options = ["--quiet", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules"];
  const config = { "protocol.file.allow": "always", "core.fsync": "committed", "core.fsyncMethod": "batch" };
  await git({ ...place, config }, "fetch", ...options, snapshotDir, `refs/snapshots/${commit}`);
  await copyLargeFiles(worktree);
  await clearStaleLock(join(worktree.gitDir, `refs/heads/${branch}.lock`));
  if (isBeingRebased(worktree.gitDir, `refs/heads/${worktree.branch}`))
    throw new Refusal(
      "conflict",
      `The work cannot be saved while ${branch} is being rebased in the project. Finish or abort that rebase, and retry.`,
    );
  const checkout = tip && (await checkoutOn(store, worktree));
  if (tip && checkout) await updateCheckout(store, checkout, branch, tip, commit);
  await git(
    { ...place, config },
    "update-ref",
    "-m",
    "Needs You: save",
    `refs/heads/${branch}`,
    commit,
    tip ?? "",
  );
}

/** During a rebase no checkout is on the branch, but git cannot finish it if the branch moves. */
export function isBeingRebased(gitDir: string, ref: string): boolean {
  const files = globSync("{.,worktrees/*}/rebase-{merge,apply}/head-name", { cwd: gitDir });
  return files.some((file) => readIfPresent(join(gitDir, file)).trim() === ref);
}

/** Lets the user switch to the branch before the first save. If this fails, that save makes it, or says why not. */
export function createBranch(store: DataFolder, project: { gitDir: string }, branch: string, commit: string) {
  const creating = git(inProject(store, project), "update-ref", `refs/heads/${branch}`, commit, "");
  return creating.then(
    () => commit,
    () => null,
  );
}

/** Deletes the branch if it is still where the server left it, and nobody is on it. Returns whether it is gone. */
export async function deleteBranch(store: DataFolder, worktree: Worktree): Promise<boolean> {
  const { branch, saved } = worktree;
  if (!saved) return true;
  if (await checkoutOn(store, worktree)) return false;
  const script = 'git update-ref -d "$1" $2 || :; git for-each-ref "$1"';
  return !(await gitScript(inProject(store, worktree), script, `refs/heads/${branch}`, saved));
}

/** A checkout that is on the branch moves with it, as in `git pull`, or its next commit would undo the new work. */
async function updateCheckout(store: DataFolder, cwd: string, branch: string, tip: string, commit: string) {
  const place = { store, cwd };
  const fields = (await git(place, "diff-tree", "-r", "-z", "--name-status", tip, commit)).split("\0");
  const filters = await gitScript(place, "git config --get-regexp '^filter[.]' || :");
  const words = filters.split(/[\s"';]+/);
  // The server reads flows from the checkout, git is about to run the filters, and git overwrites ignored files.
  const isRisky = (path: string, status?: string) =>
    /(^|\/)\.needs-you(\/|$)/.test(path) ||
    words.some((word) => `/${word}`.endsWith(`/${path}`)) ||
    (status === "A" && existsSync(join(cwd, path)));
  const risky = fields.find((path, index) => index % 2 === 1 && isRisky(path, fields[index - 1]));
  const script = "git update-index -q --refresh || :; git read-tree -m -u $1 $2";
  const moved =
    !risky &&
    (await gitScript(place, script, tip, commit).then(
      () => true,
      () => false,
    ));
  if (moved) return;
  throw new Refusal(
    "conflict",
    `The work cannot be saved while ${cwd} is on the branch ${branch}, because that would overwrite ` +
      `${risky ?? "uncommitted changes"} there. Switch that checkout to another branch, and retry.`,
  );
}

async function clearStaleLock(lock: string): Promise<void> {
  const time = () => statSync(lock, { throwIfNoEntry: false })?.mtimeMs;
  const first = time();
  if (first === undefined) return;
  await sleep(Math.max(0, Math.min(STALE_LOCK_MS, first + STALE_LOCK_MS - Date.now())));
  if (time() === first) rmSync(lock, { force: true });
}
