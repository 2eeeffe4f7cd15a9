import { existsSync } from "node:fs";
import { join } from "node:path";
import { Refusal } from "../../errors.ts";
import type { DataFolder } from "../../settings/settings.ts";
import type { Store } from "../../store/store.ts";
import { shorten } from "../../text/shorten.ts";
import { git, gitScript } from "../git/git.ts";
import { syncMirror } from "../git/mirror.ts";
import { writeInto } from "../git/small-files.ts";
import { bringCommit, hasSnapshot, keepSnapshots, readCommit, treeOf } from "../snapshots.ts";
import {
  checkPresent,
  inFiles,
  inSnapshots,
  isWorktree,
  updateWorkspace,
  type Worktree,
} from "../workspace.ts";
import { clearLocks } from "../worktrees/refresh-worktree.ts";
import { hideSetUpChanges } from "../worktrees/set-up-files.ts";
import { applyChanges } from "./apply-changes.ts";
import { findLeftOut, findSaveBlocker } from "./check-work.ts";
import { commitWork, parentsOf } from "./commit-work.ts";
import { type Doubt, findWork, withWorkspace, workOf } from "./find-work.ts";
import { freeBranchName, moveBranch } from "./project-branch.ts";
import { findUnshownFiles } from "./unshown-files.ts";

/** Among the snapshots: the commits that a person added to the branch, which the server never rewrites. */
const ADDED = "refs/added";

/** `commit` is on `branch` in the project's repository. The flow run's diff is that from `base` to it. */
export type Work = { commit: string; tree: string; base: string; branch: string };

export type SaveOptions = {
  /** For the commit of whatever steps left uncommitted. */
  message: string;
  /** Steps will go on from the worktree as it is, so that commit is made only on the project's branch. */
  provisional?: boolean;
  /** The commits are about to be pushed, so they must hold no file that the diff does not show. */
  publishing?: boolean;
  /** The label of a choice that a person took. */
  chosen?: string;
  signal?: AbortSignal;
};

/** The server cannot tell what the work is, or cannot save all of it. Only a change in the worktree fixes that. */
export class UnclearWork extends Refusal {
  readonly choice: string | undefined;

  constructor({ root }: Worktree, { what, remedy, choice }: Doubt) {
    super("conflict", `${what}. ${remedy}. The worktree is ${root}.`);
    this.choice = choice?.label;
  }
}

/** Copies a flow run's work to its branch in the project. Where some is in doubt, it saves the rest and throws. */
export async function saveWork(store: Store, flowRunId: number, options: SaveOptions): Promise<Work> {
  const work = await withWorkspace(store, flowRunId, async (workspace) =>
    isWorktree(workspace) ? saveWorktree(store, workspace, options) : null,
  );
  if (work) return work;
  throw new Refusal("invalid", `Flow run ${flowRunId} has no branch of its own.`);
}

/** `saveWork`, for a caller that is already inside `withWorkspace`. */
export async function saveWorktree(store: Store, worktree: Worktree, options: SaveOptions): Promise<Work> {
  const found = worktree.stage === "ready" ? await examineWork(store, worktree, options) : undefined;
  let doubt = found?.doubt;
  const canChangeFiles = found !== undefined && !doubt;

  const tip = await findTip(store, worktree);
  const added = tip && (await wasAddedTo(store, worktree, tip)) ? tip : undefined;
  if (added && doubt) throw new UnclearWork(worktree, doubt);
  if (added) await takeAddedCommits(store, worktree, added);
  options.signal?.throwIfAborted();

  let commit = await commitWork(store, worktree, options.message, await parentsOf(store, worktree, added));
  if (options.publishing && !doubt)
    ({ commit, doubt } = await dropUnshownFiles(store, worktree, commit, options.message));
  keepSnapshots(worktree, commit);
  // First, so that after a crash the branch never holds a person's commits that the worktree lacks.
  const isThere = found?.files.status.branch === worktree.branch && found.files.status.head === commit;
  if (canChangeFiles && !isThere && (added || !options.provisional)) await moveHead(store, worktree, commit);
  if (commit !== tip) await moveBranch(store, worktree, commit, tip);
  const { before, after } = workOf(worktree);
  await updateWorkspace(store, worktree, { saved: commit, savedWork: after, saveProblem: null });
  if (doubt) throw new UnclearWork(worktree, doubt);
  return { commit, tree: await treeOf(store, worktree, commit), base: before, branch: worktree.branch };
}

/** `findWork`, with the checks that only a save makes. It throws where nothing at all may be saved. */
export async function examineWork(store: Store, worktree: Worktree, { provisional, chosen }: SaveOptions) {
  await checkPresent(store, worktree);
  if (!provisional) await clearLocks(store, worktree);
  let found = await findWork(store, worktree);
  const choice = found.doubt?.choice;
  if (choice?.git && choice.label === chosen) {
    await git(inFiles(store, worktree), ...choice.git);
    found = await findWork(store, worktree);
  }
  const blocker = await findSaveBlocker(store, worktree);
  if (blocker) throw new UnclearWork(worktree, found.doubt ?? blocker);
  if (found.doubt) return found;
  const leftOut = await findLeftOut(store, worktree, found.files);
  return { ...found, doubt: chosen && leftOut?.choice?.label === chosen ? undefined : leftOut };
}

/** Before the first save, someone else may have taken the branch's name. */
async function findTip(store: Store, worktree: Worktree): Promise<string | undefined> {
  const refs = await syncMirror(store, worktree);
  const tip = refs.get(`refs/heads/${worktree.branch}`)?.commit;
  if (!tip || worktree.saved || hasSnapshot(worktree, tip)) return tip;
  const branch = freeBranchName(refs, worktree.flowRunId);
  if (worktree.stage === "ready")
    await git(inFiles(store, worktree), "branch", "--move", "--force", worktree.branch, branch);
  await updateWorkspace(store, worktree, { branch });
  return undefined;
}

/** Whether the project's branch has commits that are not from this flow run, nor yet in its worktree. */
async function wasAddedTo(store: DataFolder, worktree: Worktree, tip: string): Promise<boolean> {
  const { saved } = worktree;
  if (!saved || tip === saved) return false;
  const { head } = await readCommit(store, worktree, workOf(worktree).after);
  const isNew = await git(
    inSnapshots(store, worktree),
    "rev-list",
    "--max-count=1",
    tip,
    `^${saved}`,
    `^${head}`,
  );
  // A crash may have come between a save and the record of it.
  return isNew !== "" && !hasSnapshot(worktree, tip);
}

async function takeAddedCommits(store: Store, worktree: Worktree, tip: string): Promise<void> {
  await checkPresent(store, worktree);
  writeInto(worktree.snapshotDir, { [`${ADDED}/${tip}`]: `${tip}\n` });
  const change = { from: worktree.saved ?? worktree.start, to: tip };
  const [conflicts] = await applyChanges(store, worktree, workOf(worktree).after, [change]);
  if (conflicts)
    throw new UnclearWork(worktree, {
      what: `Commits that were added to ${worktree.branch} in the project conflict with newer work in ${conflicts}`,
      remedy: `Commit that work, run \`git merge ${tip.slice(0, 12)}\` and resolve the conflicts`,
    });
  await findWork(store, worktree);
}

/** Puts one commit in the place of those that hold a file which no review showed. */
async function dropUnshownFiles(store: DataFolder, worktree: Worktree, commit: string, message: string) {
  const { files, commits, parents } = await findUnshownFiles(store, worktree, commit);
  if (files.length === 0) return { commit };
  const hasAdded = commits.some((each) => existsSync(join(worktree.snapshotDir, ADDED, each)));
  if (worktree.stage === "ready" && !hasAdded)
    return { commit: await commitWork(store, worktree, message, parents) };
  const doubt = {
    what: `Nothing was published, because earlier commits hold ${shorten(files.join(", "), 300)}, which the diff does not show`,
    remedy: `To publish the work as one commit, run \`git reset --soft ${parents[0]?.slice(0, 12)}\` and retry`,
  };
  return { commit, doubt };
}

/** A step may have moved to a branch of its own. That branch stays as it is. */
async function moveHead(store: Store, worktree: Worktree, commit: string): Promise<void> {
  const script = `${bringCommit}
bring $1 $2
git update-ref -m "Needs You: save" "refs/heads/$3" $1
git symbolic-ref HEAD "refs/heads/$3"
git reset --quiet`;
  const { head } = await readCommit(store, worktree, workOf(worktree).after);
  await gitScript(inFiles(store, worktree), script, commit, head, worktree.branch);
  await hideSetUpChanges(store, worktree);
  await findWork(store, worktree);
}
