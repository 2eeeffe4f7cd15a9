import { messageOf } from "../errors.ts";
import { isTrial } from "../flow-runs/trials.ts";
import type { Store } from "../store/store.ts";
import { gitScript } from "./git.ts";
import { inTurn } from "./in-turn.ts";
import { lastState } from "./snapshot.ts";
import { type GitWorkspace, isInGit, isPresent, updateWorkspace } from "./workspace.ts";

const DAY_MS = 24 * 60 * 60_000;

/** Prints why a worktree must stay: changed or untracked files, or commits that no branch holds. */
const findUnsaved = `
git --no-optional-locks status --porcelain --untracked-files=normal --ignore-submodules=none
git rev-list --max-count=1 HEAD --not --branches`;

/** Prints what no snapshot holds: work in a submodule or a nested repository. */
const findNested = `
changes=$(git --no-optional-locks status --porcelain=v2 --untracked-files=all --ignore-submodules=none)
printf '%s\\n' "$changes" | grep -E '^[12u] .. S|^[?] .*/"?$' || :`;

/** Without $4, git refuses if work has appeared meanwhile. A branch that gained nothing goes with its worktree. */
const remove = `
git -c status.showUntrackedFiles=normal worktree remove $4 "$1"
if git merge-base --is-ancestor "refs/heads/$2" $3; then git branch --quiet -D "$2" && echo deleted || :; fi`;

const discard = `
git worktree remove --force "$1"
git branch --quiet -D "$2" && echo deleted || :`;

/** Removes the worktrees of flow runs that ended long enough ago and hold no unsaved work. Gives their ids. */
export async function cleanWorktrees(
  store: Store,
  now: Date | number,
  signal?: AbortSignal,
): Promise<number[]> {
  const { prisma } = store.db;
  const endedBy = new Date(Number(now) - store.settings().keep_worktrees_days * DAY_MS);
  const removed: number[] = [];
  for (const workspace of await prisma.workspace.findMany({
    where: { kind: "worktree", stage: { not: "removed" } },
  })) {
    if (signal?.aborted) break;
    const { flowRunId } = workspace;
    const due = await prisma.flowRun.findFirst({
      where: { id: flowRunId, lane: "ended", since: { lte: endedBy } },
      select: { flow: true },
    });
    if (!due || !isInGit(workspace) || !isPresent(workspace)) continue;
    try {
      if (await removeIfClean(store, workspace, isTrial({ name: due.flow }))) removed.push(flowRunId);
    } catch (error) {
      store.logger.warn({ flowRunId, reason: messageOf(error) }, "Kept a worktree that could not be removed");
    }
  }
  return removed;
}

/** A trial's work is thrown away. Its snapshots stay, so its page still shows what it did. */
async function removeIfClean(store: Store, workspace: GitWorkspace, throwaway: boolean): Promise<boolean> {
  const { flowRunId, root, gitDir, branch, base } = workspace;
  const here = { store, cwd: root };
  const unsaved = !throwaway && (await gitScript(here, findUnsaved));
  // Only a child's or a fork's start is a snapshot. A merge into the parent moves it up to the files that were merged.
  if (unsaved && workspace.start !== workspace.latest) return false;
  const last = await lastState(store, workspace);
  if (unsaved && (last !== workspace.start || (await gitScript(here, findNested)))) return false;
  const deleted = await inTurn(gitDir, () =>
    gitScript(
      { store, cwd: gitDir },
      throwaway ? discard : remove,
      root,
      String(branch),
      base,
      unsaved ? "--force" : "",
    ),
  );
  await updateWorkspace(store, flowRunId, { stage: "removed", branch: deleted ? null : branch });
  return true;
}
