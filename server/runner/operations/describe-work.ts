import type { Operation } from "../../flow-runs/operation.ts";
import { titleOfWork, worktreeOf } from "../../landing/bring-in.ts";
import { patchBetween, versionOf } from "../../landing/difference.ts";
import { blockUnlessWorkProblem } from "../../landing/work-problem.ts";
import { changesBetween } from "../../workspace/changes.ts";
import { workOf } from "../../workspace/work/find-work.ts";

const DIFF_LENGTH = 60_000;

export const describeWork: Operation<"describe_work"> = async (context) => {
  const worktree = await worktreeOf(context).catch(blockUnlessWorkProblem);
  const { before, after } = workOf(worktree);
  const { files, added, removed } = await changesBetween(context.core, worktree.flowRunId, before, after);
  return {
    version: versionOf(before, after),
    title: await titleOfWork(context, worktree),
    files,
    added,
    removed,
    diff: await patchBetween(context.core, worktree, before, after, DIFF_LENGTH),
    pull_request: worktree.pullStatus,
  };
};
