import type { Operation } from "../../flow-runs/operation.ts";
import type { InputsOf } from "../../flows/operations.ts";
import { adoptPull } from "../../landing/adopt-pull.ts";
import { settleWork, worktreeOf } from "../../landing/bring-in.ts";
import { arePrerequisitesMerged, waitForPrerequisites } from "../../landing/prerequisites.ts";
import { lookAtPull } from "../../landing/pull-state.ts";
import { findTips, updateWork } from "../../landing/update-work.ts";
import { blockUnlessWorkProblem } from "../../landing/work-problem.ts";
import { connectTo, forgeOf } from "../../pull-requests/workspace-forge.ts";
import type { RunContext } from "../run-context.ts";

export const updateBranch: Operation<"update_branch", RunContext> = (context, inputs) =>
  update(context, inputs).catch(blockUnlessWorkProblem);

async function update(context: RunContext, { base, after_prerequisites }: InputsOf<"update_branch">) {
  const { core, live } = context;
  const worktree = await worktreeOf(context);
  const settled = await settleWork(context, worktree);
  const connection = (await forgeOf(core, worktree)) && (await connectTo(core, worktree, live.signal));
  const { pullNumber } = worktree;
  const look =
    connection && pullNumber !== null ? await lookAtPull(core, connection, worktree, pullNumber) : null;
  const own = look?.pull.base ?? (worktree.baseBranch || undefined);
  const find = () => findTips(context, worktree, connection, base ?? own);
  if (after_prerequisites) await waitForPrerequisites(context, async () => (await find()).base.commit);
  // Before the base is read, so that it holds whatever counts as merged here.
  const replaces =
    own !== undefined &&
    (base ?? own) === own &&
    (after_prerequisites || (await arePrerequisitesMerged(context)));
  const { commit } = await updateWork(context, worktree, settled, await find(), { replaces });
  return {
    status: commit === settled.commit ? "up_to_date" : "updated",
    commit,
    pull_request: worktree.pullStatus,
  };
}

export const checkOutPullRequest: Operation<"check_out_pull_request"> = async (context, { number }) => {
  const worktree = await worktreeOf(context);
  if (worktree.pullNumber !== number)
    await adoptPull(context, worktree, await connectTo(context.core, worktree, context.live.signal), number);
  return { number, url: worktree.pullUrl };
};
