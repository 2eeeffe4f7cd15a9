import { Refusal } from "../errors.ts";
import { openPullRequest } from "../pull-requests/open-pull-request.ts";
import type { PublishRequest, PullRequestResult } from "../pull-requests/publish.ts";
import { changedFiles } from "../workspace/changes.ts";
import { fileIn, keepOnly, worktreeOf } from "./flow-in-git.ts";
import { passedImprovement } from "./gates/gates.ts";
import type { Improvement } from "./improvement.ts";
import { pullRequestText } from "./review-text.ts";
import type { TrialOutcome } from "./trial.ts";

/** Opens the flow's one pull request, or replaces what an earlier pass put in it, with one commit of one file. */
export async function publish(
  improvement: Improvement,
  trial: TrialOutcome[],
  run: Pick<PublishRequest, "signal" | "record" | "checkForSecrets">,
): Promise<PullRequestResult> {
  const { core, flowRunId } = improvement;
  const passed = await passedImprovement(improvement);
  const { evidence, edit } = passed;
  const worktree = await worktreeOf(core, flowRunId);
  // Commits that an agent made are left behind. After a first attempt, the branch holds only ours.
  const onto = worktree.pushedBranch ? `refs/heads/${worktree.branch}` : worktree.base;
  run.signal.throwIfAborted();
  await keepOnly(core, worktree, onto, edit.commit, evidence.git_path);
  // A filter that an agent put in the repository's config could rewrite the file as it is committed.
  async function vet(commit: string) {
    const changed = await changedFiles(core, worktree.gitDir, worktree.base, commit);
    if (changed.length !== 1 || (await fileIn(core, worktree, commit, evidence.git_path)) !== edit.source)
      throw new Refusal("conflict", "the commit is not the edit that was sealed, so nothing is published");
  }
  const branch = `self-improve/${evidence.flow}`;
  const pull = await openPullRequest(core, {
    flowRunId,
    branch,
    vet,
    ...run,
    ...pullRequestText(passed, trial),
  });

  const { improvement: improvements } = core.db.prisma;
  if (pull.url) await improvements.updateMany({ where: { pullUrl: pull.url }, data: { publishedAt: null } });
  await improvements.update({ where: { flowRunId }, data: { publishedAt: new Date(), pullUrl: pull.url } });
  return pull;
}
