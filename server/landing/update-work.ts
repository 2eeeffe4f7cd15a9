import { hasEnded } from "../engine/state.ts";
import { Refusal } from "../errors.ts";
import type { OperationContext } from "../flow-runs/operation.ts";
import type { Connection } from "../forges/connect.ts";
import { gitScript, isAncestor } from "../workspace/git/git.ts";
import { keepSnapshots } from "../workspace/snapshots.ts";
import type { Work } from "../workspace/work/save-work.ts";
import { inFiles, inProject, updateWorkspace, type Worktree } from "../workspace/workspace.ts";
import { hideSetUpChanges } from "../workspace/worktrees/set-up-files.ts";
import { bringIn, settleWork } from "./bring-in.ts";
import { fetchTips, newestTip, type Tip } from "./find-target.ts";
import { prerequisitesOf, standingOfWork } from "./prerequisites.ts";

/** `pushed` is the work's branch on the forge, where others may have added to it. */
export type Tips = { base: Tip; pushed?: Tip };

/** Finds the base on the forge if there is one, and otherwise in the project. */
export async function findTips(
  context: OperationContext,
  worktree: Worktree,
  connection: Connection | null,
  name = worktree.baseBranch || connection?.defaultBranch || null,
): Promise<Tips> {
  const { core, live } = context;
  const { pushedBranch, pullStatus, pullNumber } = worktree;
  const own = pushedBranch && pullStatus !== "merged" ? [pushedBranch] : [];
  const tips =
    connection && name ? await fetchTips(core, worktree, connection, [name, ...own], live.signal) : null;
  const base = tips?.get(name ?? "");
  const pushed = tips?.get(own[0] ?? "");
  // Work that began at commits which are not pushed yet goes on from the project's branch.
  const belongsThere =
    base &&
    (pullNumber !== null ||
      (await isDependent(context)) ||
      (await isAncestor(inProject(core, worktree), worktree.base, base.commit).catch(() => false)));
  if (belongsThere) return { base, pushed };
  if (pullNumber !== null && connection)
    throw new Refusal("not_found", `${connection.forge.repository} has no branch ${name}.`);
  return { base: await newestTip(core, worktree, name), pushed };
}

const isDependent = async ({ core, flowRun }: OperationContext) =>
  (await prerequisitesOf(core, flowRun)).length > 0;

/** Brings what others pushed, and then the base, into work that is settled. */
export async function updateWork(
  context: OperationContext,
  worktree: Worktree,
  settled: Work,
  { base, pushed }: Tips,
  { replaces }: { replaces: boolean },
): Promise<Work> {
  const isOthers = pushed && pushed.commit !== worktree.pushedCommit;
  const work = isOthers ? await bringIn(context, worktree, settled, pushed) : settled;
  return bringIn(context, worktree, work, base, { replaces });
}

export async function arePrerequisitesMerged({ core, flowRun }: OperationContext): Promise<boolean> {
  for (const id of await prerequisitesOf(core, flowRun))
    if ((await standingOfWork(core, id)).standing !== "merged") return false;
  return true;
}

/** Makes an open pull request this flow run's own: its commits become the work, and fixes go to its branch. */
export async function adoptPull(
  context: OperationContext,
  worktree: Worktree,
  connection: Connection,
  number: number,
): Promise<void> {
  const { core, live } = context;
  const pull = await connection.kind.readPull(connection.api, number);
  const refuse = (why: string) => new Refusal("conflict", `Pull request #${number} cannot be landed: ${why}`);
  if (pull.state !== "open") throw refuse(`it is ${pull.state}.`);
  if (pull.fromFork) throw refuse("its branch is in a fork, where no fix can be pushed.");
  const work = await settleWork(context, worktree);
  if (work.commit !== work.base && work.commit !== pull.commit)
    throw refuse("this flow run has work of its own.");
  const owner = await core.db.prisma.workspace.findFirst({
    where: { pullUrl: pull.url },
    orderBy: { flowRunId: "desc" },
  });
  const watcher = owner ? await core.flowRuns.head(owner.pullWatcher ?? owner.flowRunId) : undefined;
  if (watcher && !hasEnded(watcher.state)) throw refuse(`flow run ${watcher.id} already follows it.`);

  const tips = await fetchTips(core, worktree, connection, [pull.base, pull.branch], live.signal);
  const [base, head] = [tips.get(pull.base), tips.get(pull.branch)];
  if (!base || !head) throw refuse("its branch or its base is gone.");
  const script = "git reset --quiet --keep $1; git merge-base $1 $2";
  const start = await gitScript(inFiles(core, worktree), script, head.commit, base.commit);
  await hideSetUpChanges(core, worktree);
  keepSnapshots(worktree, start, head.commit);
  await updateWorkspace(core, worktree, {
    base: start,
    firstHead: start,
    workBase: start,
    work: head.commit,
    baseBranch: pull.base,
    pushedBranch: pull.branch,
    pushedCommit: head.commit,
    pullNumber: number,
    pullUrl: pull.url,
    pullFields: JSON.stringify({ title: pull.title }),
    pullStatus: "open",
    pullDueAt: new Date(),
  });
}
