import { messageOf, Refusal, RetryLater } from "../../errors.ts";
import type { Operation, OperationContext } from "../../flow-runs/operation.ts";
import { storedWorkspaceOf } from "../../flow-runs/workspaces.ts";
import type { Connection } from "../../forges/connect.ts";
import { isOutage } from "../../forges/forge-error.ts";
import type { PullState } from "../../forges/replies.ts";
import { joinNews, type News, PullNews, waitForForge } from "../../landing/pull-news.ts";
import { lookAtPull } from "../../landing/pull-state.ts";
import { blockUnlessWorkProblem } from "../../landing/work-problem.ts";
import { withRemote } from "../../pull-requests/remote.ts";
import { connectTo } from "../../pull-requests/workspace-forge.ts";
import { isTrial } from "../../store/flow-run.ts";
import { isWorktree, type Worktree } from "../../workspace/workspace.ts";

const CATCH_UP_MS = 5000;

/** It does not open the workspace, so a look that finds nothing costs a few requests and no process. */
export const watchPullRequest: Operation<"watch_pull_request"> = async (context) => {
  const { core, flowRun } = context;
  if (isTrial(flowRun)) return { status: "ready", feedback: "" };
  const worktree = await storedWorkspaceOf(core, flowRun);
  if (!isWorktree(worktree) || worktree.pullNumber === null)
    throw new Refusal(
      "invalid",
      "There is no pull request to watch. Open one first, with `uses: pull_request`.",
    );
  return watch(context, worktree, worktree.pullNumber).catch((error) =>
    error instanceof RetryLater || isOutage(error)
      ? waitForForge(context, worktree, { reason: messageOf(error) })
      : blockUnlessWorkProblem(error),
  );
};

async function watch(context: OperationContext, worktree: Worktree, number: number) {
  const connection = await connectTo(context.core, worktree, context.live.signal);
  const look = await lookAtPull(context.core, connection, worktree, number);
  const { pull } = look;
  if (pull.state !== "open") return { status: pull.state, feedback: "" };
  const news = new PullNews(context, worktree, look);
  const inGit = await readWithGit(context, worktree, connection, pull);
  if (inGit.lags)
    return news.wait("Waits for the forge to show the last push.", CATCH_UP_MS + news.ageMs / 4);

  const all: News[] = await news.unreported();
  if (inGit.added && news.tell(`${pull.commit} added`))
    all.push({
      status: "changes_requested",
      feedback: `Someone else pushed to ${pull.branch}:\n${inGit.added}`,
    });
  if (inGit.conflicts && news.tell(`${pull.commit} conflict`))
    all.push({ status: "conflict", feedback: `The pull request conflicts with ${pull.base}.` });
  const found = joinNews(all);
  if (!found) {
    const reason = inGit.conflicts ? "Waits for its conflicts to be resolved." : news.obstacle()?.reason;
    if (reason) return news.wait(reason);
    const graceMs = news.graceMs({ evenWithoutChecks: true });
    if (graceMs > 0) return news.wait("Waits for checks to start.", graceMs);
  }
  await news.save();
  return found ?? { status: "ready", feedback: "" };
}

/** What the forge's API cannot be relied on for: it lags behind a push, and may not say that there is a conflict. */
async function readWithGit(
  { core, live }: OperationContext,
  worktree: Worktree,
  connection: Connection,
  pull: PullState,
): Promise<{ lags?: boolean; added?: string; conflicts?: boolean }> {
  const commit = worktree.pushedCommit ?? pull.commit;
  const isOwn = pull.commit === commit;
  const conflicts = pull.mergeability === "conflict";
  if (isOwn && pull.mergeability !== "unknown") return { conflicts };
  return withRemote(core, { ...worktree, commit }, connection, live.signal, async (remote) => {
    if ((await remote.fetch(pull.branch)) !== pull.commit) return { lags: true };
    const base = (await remote.fetch(pull.base)) ?? commit;
    const log = "git log --no-merges --stat --format='%n%h %an: %s' $1 --not $2 $3 | head -c 8000";
    const merge = "git merge-tree --write-tree $1 $2 > /dev/null || { [ $? = 1 ]; echo conflict; }";
    return {
      added: isOwn ? undefined : (await remote.run(log, pull.commit, commit, base)).trim(),
      conflicts: conflicts || (await remote.run(merge, base, pull.commit)) !== "",
    };
  });
}
