import { Refusal } from "../errors.ts";
import type { OperationContext } from "../flow-runs/operation.ts";
import type { Connection } from "../forges/connect.ts";
import { isAncestor } from "../workspace/git/git.ts";
import type { Work } from "../workspace/work/save-work.ts";
import { inProject, type Worktree } from "../workspace/workspace.ts";
import { bringIn } from "./bring-in.ts";
import { fetchTips, newestTip, type Tip } from "./find-target.ts";
import { prerequisitesOf } from "./prerequisites.ts";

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
