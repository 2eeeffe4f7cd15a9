import { existsSync } from "node:fs";
import { join } from "node:path";
import { titleOf } from "../engine/title.ts";
import { Refusal } from "../errors.ts";
import type { OperationContext } from "../flow-runs/operation.ts";
import { readSecrets } from "../secrets/read-secrets.ts";
import { topIdOf } from "../store/flow-run.ts";
import { git, gitScript, isAncestor } from "../workspace/git/git.ts";
import { identityOf } from "../workspace/git/identity.ts";
import { keepSnapshots } from "../workspace/snapshots.ts";
import { withWorkspace } from "../workspace/work/find-work.ts";
import { saveWork, type Work } from "../workspace/work/save-work.ts";
import {
  findWorkspace,
  inFiles,
  inProject,
  isWorktree,
  updateWorkspace,
  type Worktree,
} from "../workspace/workspace.ts";
import type { Tip } from "./find-target.ts";
import { WorkProblem } from "./work-problem.ts";

const REPLACE = "Replace earlier work with";

const listUnmerged = `git diff --name-only --diff-filter=U -z | tr '\\0' '\\n'`;

// A text file counts as resolved once its markers are gone. Other conflicts have no markers, and need a `git add`.
const finishMerge = `
${listUnmerged} | while IFS= read -r file; do
  if [ "$(git --literal-pathspecs ls-files --unmerged -- "$file" | grep -c ' [23]\t')" = 2 ] && [ ! -L "$file" ] &&
    git check-attr merge -- "$file" | grep -Eq ': (unspecified|set|text)$' && grep -Iqs '' -- "$file" &&
    ! grep -Eq '^(<<<<<<<|>>>>>>>) ' -- "$file"; then git --literal-pathspecs add -- "$file"; fi
done
left=$(${listUnmerged})
if [ -n "$left" ]; then printf '%s\\n' "$left"; else git commit --quiet --no-edit --cleanup=strip; fi`;

// The extra parents tell git that the base replaces those commits, so only the work's own changes are carried over.
const merge = `
commit=$1; name=$2; shift 2
[ $# = 0 ] || commit=$(git commit-tree -m "${REPLACE} $name" -p $commit "$@" "$commit^{tree}")
git merge --quiet --ff --no-edit --no-log --no-autostash --no-verify-signatures -m "Merge $name" $commit >&2 && exit
[ -f "$GIT_DIR/MERGE_HEAD" ]
${listUnmerged}`;

/** Opens the flow run's worktree, and returns its row. */
export async function worktreeOf(context: OperationContext): Promise<Worktree> {
  const workspace = await findWorkspace(context.core, (await context.workspace()).flowRunId);
  if (isWorktree(workspace)) return workspace;
  throw new Refusal(
    "invalid",
    "This step needs a branch of its own. Run the flow in a git repository, without `workspace: project`.",
  );
}

/** What the work is called: the title of its unmerged pull request, or else that of the flow run. */
export async function titleOfWork(
  { core, flowRun, project }: OperationContext,
  worktree: Worktree,
): Promise<string> {
  const fields = worktree.pullStatus === "merged" ? null : worktree.pullFields;
  const title = JSON.parse(fields ?? "{}").title ?? titleOf(await core.flowRuns.head(topIdOf(flowRun)));
  return (await readSecrets(core, project.id)).mask.text(title);
}

/** Commits the work, after finishing a merge whose conflicts have been resolved. */
export async function settleWork(context: OperationContext, worktree: Worktree): Promise<Work> {
  const { core, live } = context;
  if (existsSync(join(worktree.root, ".git/MERGE_HEAD")))
    await inWorktree(context, worktree, "The merge still has conflicts", finishMerge);
  const message = await titleOfWork(context, worktree);
  const work = await saveWork(core, worktree.flowRunId, { message, signal: live.signal });
  Object.assign(worktree, await findWorkspace(core, worktree.flowRunId));
  return work;
}

/**
 * Merges a branch into work that is settled. A conflict throws, and stays in the worktree.
 *
 * With `replaces`, the branch stands in for what the work began at, and for what was merged of it before. Either may
 * have been squashed or reworked since, and must not come back.
 */
export async function bringIn(
  context: OperationContext,
  worktree: Worktree,
  work: Work,
  { name, commit }: Tip,
  { replaces = false } = {},
): Promise<Work> {
  const place = inProject(context.core, worktree);
  const isInWork = (each: string) => isAncestor(place, each, work.commit).catch(() => false);
  const outdated = [];
  for (const each of replaces ? [worktree.base, worktree.mergedWork] : [])
    if (each && (await isInWork(each)) && !(await isAncestor(place, each, commit))) outdated.push(each);
  const hasIt = await isInWork(commit);
  if (hasIt && outdated.length === 0) return work;

  const replaced = await git(
    place,
    "log",
    "--merges",
    `--grep=^${REPLACE}`,
    "--format=%P",
    `${commit}..${work.commit}`,
  );
  const parents = outdated.flatMap((each) => (replaced.includes(each) ? [] : ["-p", each]));
  if (!hasIt || parents.length > 0)
    await inWorktree(context, worktree, `Merging ${name} gave conflicts`, merge, commit, name, ...parents);
  if (outdated.includes(worktree.base)) {
    keepSnapshots(worktree, commit);
    await updateWorkspace(context.core, worktree, { base: commit, firstHead: commit, workBase: commit });
    // The commits that were replaced were never reviewed as part of this work, so they must not be published with it.
    if (!worktree.pushedCommit)
      await git(inFiles(context.core, worktree), "reset", "--quiet", "--soft", commit);
  }
  return settleWork(context, worktree);
}

/** Runs a script that prints the files with conflicts. */
async function inWorktree(
  { core }: OperationContext,
  worktree: Worktree,
  problem: string,
  script: string,
  ...args: string[]
): Promise<void> {
  const place = inFiles(core, worktree, { env: await identityOf(core, worktree) });
  const files = await withWorkspace(core, worktree.flowRunId, () => gitScript(place, script, ...args));
  if (!files) return;
  const names = files.split("\n");
  throw new WorkProblem(
    `${problem} in ${names.slice(0, 20).join(", ")}${names.length > 20 ? " and more" : ""}.\n` +
      "The merge is unfinished in the workspace. Edit those files so that both changes are kept, and `git add` them.",
  );
}
