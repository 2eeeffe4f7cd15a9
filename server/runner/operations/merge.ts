import { messageOf } from "../../errors.ts";
import { checkForSecrets } from "../../flow-runs/check-for-secrets.ts";
import { countMerge } from "../../flow-runs/merges.ts";
import { Blocked, type Operation, StillWaiting } from "../../flow-runs/operation.ts";
import type { InputsOf } from "../../flows/operations.ts";
import type { Connection } from "../../forges/connect.ts";
import { isOutage } from "../../forges/forge-error.ts";
import { mergePull } from "../../forges/merge-pull.ts";
import type { MergeMethod, MergeOutcome } from "../../forges/replies.ts";
import { settleWork, titleOfWork, worktreeOf } from "../../landing/bring-in.ts";
import { differenceFrom, versionOf } from "../../landing/difference.ts";
import { localTip, mergeTip } from "../../landing/find-target.ts";
import { mergeLocally, unrecordedMerge } from "../../landing/merge-locally.ts";
import { waitForPrerequisites } from "../../landing/prerequisites.ts";
import { joinNews, PullNews, waitForForge } from "../../landing/pull-news.ts";
import { lookAtPull } from "../../landing/pull-state.ts";
import { leaveTurn, takeTurn } from "../../landing/turns.ts";
import { findTips, type Tips, updateWork } from "../../landing/update-work.ts";
import { blockUnlessWorkProblem, WorkProblem } from "../../landing/work-problem.ts";
import { pushToPull } from "../../pull-requests/publish.ts";
import { connectTo } from "../../pull-requests/workspace-forge.ts";
import { isTrial } from "../../store/flow-run.ts";
import { treeOf } from "../../workspace/snapshots.ts";
import type { Work } from "../../workspace/work/save-work.ts";
import { updateWorkspace, type Worktree } from "../../workspace/workspace.ts";
import type { RunContext } from "../run-context.ts";
import { checkMerged } from "./check-merged.ts";

const DIFFERENCE_LENGTH = 6000;
/** A pull request keeps its turn while the forge checks it, but one check that hangs must not stop all merges. */
const LONGEST_TURN_MS = 60 * 60_000;
const CATCH_UP_MS = 1500;

type Result =
  | { status: "merged" | "no_changes"; commit: string | null }
  | { status: "changed"; commit: null; version: string; difference: string };

type Merging = InputsOf<"merge"> & { context: RunContext; worktree: Worktree; work: Work };

export const merge: Operation<"merge", RunContext> = async (context, inputs) => {
  if (isTrial(context.flowRun)) return { status: "no_changes", commit: null };
  try {
    const worktree = await worktreeOf(context);
    const merging = { ...inputs, context, worktree, work: await settleWork(context, worktree) };
    const { pullNumber } = worktree;
    const result =
      (await mergedBefore(merging)) ??
      (await (pullNumber === null ? inProject(merging) : onForge(merging, pullNumber)));
    await leaveTurn(context);
    return result;
  } catch (error) {
    // A run that was cut off by a shutdown keeps its turn. After a stop, the turn is taken from it.
    if (!(error instanceof StillWaiting) && !context.live.signal.aborted) await leaveTurn(context);
    return blockUnlessWorkProblem(error);
  }
};

async function mergedBefore(merging: Merging): Promise<Result | undefined> {
  const { context, worktree, work } = merging;
  const unrecorded = await unrecordedMerge(context.core, worktree);
  if (unrecorded && (await treeOf(context.core, worktree, unrecorded)) === work.tree)
    return recordMerge(merging, unrecorded);
  return worktree.merged && worktree.mergedWork === work.commit
    ? { status: "merged", commit: worktree.merged }
    : undefined;
}

async function recordMerge({ context, worktree, work }: Merging, commit: string): Promise<Result> {
  const pullUrl = worktree.pullNumber === null ? null : worktree.pullUrl;
  await countMerge(context.core, worktree.flowRunId, pullUrl ?? commit);
  await updateWorkspace(context.core, worktree, {
    merged: commit,
    mergedWork: work.commit,
    merging: null,
    ...(worktree.pullNumber !== null && { pullStatus: "merged", pullDueAt: null }),
  });
  return { status: "merged", commit };
}

/** A person decides about a secret before the turn is taken, so that no other merge waits for them. */
async function queueUp({ context, worktree, work }: Merging, key: string, name: string): Promise<void> {
  const published = [work.base, worktree.pushedCommit ?? work.base];
  await checkForSecrets(context, { gitDir: worktree.gitDir, commit: work.commit, published });
  await takeTurn(context, key, name);
}

/** Updates and checks the work. Returns the step's result if it is not to be merged. */
async function prepare(merging: Merging, tips: Tips): Promise<Result | undefined> {
  const { context, worktree, check, approved } = merging;
  const { core } = context;
  const updated = await updateWork(context, worktree, merging.work, tips, { replaces: true });
  const work = { ...updated, base: tips.base.commit };
  merging.work = work;
  if (work.tree === (await treeOf(core, worktree, work.base))) {
    await updateWorkspace(core, worktree, { mergedWork: work.commit });
    return { status: "no_changes", commit: null };
  }
  if (check?.trim()) await checkMerged(context, worktree, work, check, tips.base.name);
  const difference = approved && (await differenceFrom(core, worktree, approved, work, DIFFERENCE_LENGTH));
  if (!difference) return undefined;
  return { status: "changed", commit: null, version: versionOf(updated.base, work.commit), difference };
}

async function inProject(merging: Merging): Promise<Result> {
  const { context, worktree, method } = merging;
  const { core } = context;
  const find = () => localTip(core, worktree, worktree.baseBranch);
  const { name } = await find();
  await waitForPrerequisites(context, async () => (await find()).commit);
  await queueUp(merging, `${worktree.gitDir} ${name}`, name);
  // A person may commit to the branch while the check runs.
  for (;;) {
    const local = await find();
    const onto = await mergeTip(core, worktree, local);
    const result = await prepare(merging, { base: onto });
    if (result) return result;
    const commit = await mergeLocally(
      core,
      worktree,
      merging.work,
      { local, onto },
      {
        method,
        message: await titleOfWork(context, worktree),
        announce: (commit) => context.record(`began to merge ${commit.slice(0, 7)} into ${name}`),
      },
    );
    if (commit) return recordMerge(merging, commit);
  }
}

async function onForge(merging: Merging, number: number): Promise<Result> {
  const { context, worktree } = merging;
  try {
    return await throughPull(merging, await connectTo(context.core, worktree, context.live.signal), number);
  } catch (error) {
    if (!isOutage(error)) throw error;
    await leaveTurn(context);
    return waitForForge(context, worktree, { reason: messageOf(error) });
  }
}

async function throughPull(merging: Merging, connection: Connection, number: number): Promise<Result> {
  const { context, worktree } = merging;
  const { core, live, record } = context;
  const look = await lookAtPull(core, connection, worktree, number);
  const { pull } = look;
  const find = () => findTips(context, worktree, connection, pull.base);
  if (pull.state === "closed") throw new Blocked(`${pull.url} was closed. Reopen it and retry, or stop.`);
  if (pull.state === "merged") {
    const result = (await mergedBefore(merging)) ?? (await prepare(merging, await find()));
    if (result) return result;
    throw new Blocked(
      `${pull.url} was merged without the newest changes, which need a pull request of their own.`,
    );
  }

  const news = new PullNews(context, worktree, look);
  const wait = async (reason: string, { keepTurn = false, ms = LONGEST_TURN_MS } = {}) => {
    if (!keepTurn || news.ageMs > LONGEST_TURN_MS) await leaveTurn(context);
    return news.wait(reason, ms);
  };
  const catchUp = (reason: string, sinceMs = news.ageMs) =>
    wait(reason, { keepTurn: true, ms: CATCH_UP_MS + sinceMs / 4 });
  // What the forge says of an earlier commit is no reason to hold back the fix.
  const isPushed = pull.commit === merging.work.commit;
  if (isPushed) {
    const found = joinNews(await news.unreported());
    await news.save();
    if (found) throw new WorkProblem(`The pull request cannot be merged yet.\n${found.feedback}`);
    const obstacle = news.obstacle();
    const graceMs = news.graceMs({ evenWithoutChecks: false });
    if (graceMs > 0) return wait("Waits for checks to start.", { keepTurn: true, ms: graceMs });
    if (obstacle) return wait(obstacle.reason, { keepTurn: obstacle.forChecks });
  }

  await waitForPrerequisites(context, async () => (await find()).base.commit);
  await queueUp(merging, `${connection.gitUrl} ${pull.base}`, pull.base);
  for (let tips = await find(); ; ) {
    const result = await prepare(merging, tips);
    if (result) return result;
    const { work } = merging;
    if (tips.pushed?.commit !== work.commit || worktree.pushedCommit !== work.commit) {
      const request = { title: pull.title, signal: live.signal, record };
      const checks = { checkForSecrets: checkForSecrets.bind(null, context) };
      await pushToPull(core, connection, { ...worktree, ...work }, { ...request, ...checks }, pull);
      return catchUp("Waits for the forge to show the last push.", 0);
    }
    if (!isPushed || pull.commit !== work.commit)
      return catchUp("Waits for the forge to show the last push.", Math.min(news.ageMs, 20_000));
    // The forge merges into whatever the base is by then, so that must still be what was checked.
    const checked = tips.base.commit;
    tips = await find();
    if (tips.base.commit !== checked) continue;

    await record(`asked ${connection.forge.host} to merge ${work.commit.slice(0, 7)} into ${pull.base}`);
    const outcome = await mergeAsAllowed(connection, number, work.commit, merging.method);
    if (outcome.status === "merged") return recordMerge(merging, outcome.commit);
    return outcome.status === "refused" ? wait(outcome.reason) : catchUp(outcome.reason);
  }
}

/** With no method named, the first one that the repository allows. */
async function mergeAsAllowed(connection: Connection, number: number, commit: string, method?: MergeMethod) {
  let outcome: MergeOutcome | undefined;
  for (const each of method ? [method] : (["squash", "merge", "rebase"] as const)) {
    outcome = await mergePull(connection, number, commit, each);
    if (outcome.status !== "refused" || !/are not allowed|merge style/i.test(outcome.reason)) return outcome;
  }
  throw new Blocked(
    `The repository does not allow this way of merging. ${outcome?.status === "refused" ? outcome.reason : ""}`,
  );
}
