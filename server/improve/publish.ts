import { openPullRequest, type PullRequestResult } from "../workspace/open-pull-request.ts";
import { keepOnly, worktreeOf } from "./flow-in-git.ts";
import { passedImprovement } from "./gates/gates.ts";
import type { Improvement } from "./improvement.ts";
import { pullRequestText } from "./review-text.ts";
import type { TrialOutcome } from "./trial.ts";

/** Opens the flow's one pull request, or replaces what an earlier pass put in it, with one commit of one file. */
export async function publish(improvement: Improvement, trial: TrialOutcome[]): Promise<PullRequestResult> {
  const { core, flowRunId } = improvement;
  const passed = await passedImprovement(improvement);
  const { evidence, edit } = passed;
  const worktree = await worktreeOf(core, flowRunId);
  // Commits that an agent made are left behind. After a first attempt, the branch holds only ours.
  const onto = worktree.pushedBranch ? `refs/heads/${worktree.branch}` : worktree.base;
  await keepOnly(core, worktree, onto, edit.commit, evidence.git_path);
  const branch = `self-improve/${evidence.flow}`;
  const pull = await openPullRequest(core, { flowRunId, branch, ...pullRequestText(passed, trial) });

  const { improvement: improvements } = core.db.prisma;
  if (pull.url) await improvements.updateMany({ where: { pullUrl: pull.url }, data: { publishedAt: null } });
  await improvements.update({ where: { flowRunId }, data: { publishedAt: new Date(), pullUrl: pull.url } });
  return pull;
}
