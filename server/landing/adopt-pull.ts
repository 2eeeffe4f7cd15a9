import { hasEnded } from "../engine/state.ts";
import { Refusal } from "../errors.ts";
import type { OperationContext } from "../flow-runs/operation.ts";
import type { Connection } from "../forges/connect.ts";
import { gitScript } from "../workspace/git/git.ts";
import { keepSnapshots } from "../workspace/snapshots.ts";
import { inFiles, updateWorkspace, type Worktree } from "../workspace/workspace.ts";
import { hideSetUpChanges } from "../workspace/worktrees/set-up-files.ts";
import { settleWork } from "./bring-in.ts";
import { fetchTips } from "./find-target.ts";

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
