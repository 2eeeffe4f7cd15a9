import { existsSync } from "node:fs";
import { messageOf, Refusal } from "../errors.ts";
import type { MergeMethod } from "../forges/replies.ts";
import type { Store } from "../store/store.ts";
import { git, gitScript, isAncestor } from "../workspace/git/git.ts";
import { identityOf } from "../workspace/git/identity.ts";
import { isBeingRebased } from "../workspace/work/project-branch.ts";
import type { Work } from "../workspace/work/save-work.ts";
import { inProject, updateWorkspace, type Worktree } from "../workspace/workspace.ts";
import { localTip, type Tip } from "./find-target.ts";

const durably = { "core.fsync": "committed,reference" };

/** The commit that puts exactly the work's files on top of `onto`, which the work contains. */
async function commitOnto(
  store: Store,
  worktree: Worktree,
  work: Work,
  onto: string,
  how: How,
): Promise<string> {
  const place = inProject(store, worktree);
  if (how.method === "rebase" && !(await git(place, "rev-list", "--merges", "-1", work.commit, `^${onto}`)))
    return work.commit;
  const parents = how.method === "merge" ? ["-p", onto, "-p", work.commit] : ["-p", onto];
  const env = { ...place.env, ...(await identityOf(store, worktree)) };
  return git({ ...place, env, config: durably, input: how.message }, "commit-tree", ...parents, work.tree);
}

type How = { method?: MergeMethod; message: string; announce(commit: string): Promise<void> };

/** Moves the project's branch from `local` to the merged work. Returns null if the branch has moved meanwhile. */
export async function mergeLocally(
  store: Store,
  worktree: Worktree,
  work: Work,
  { local, onto }: { local: Tip; onto: Tip },
  how: How,
): Promise<string | null> {
  const { name } = local;
  const ref = `refs/heads/${name}`;
  const commit = await commitOnto(store, worktree, work, onto.commit, how);
  const hasMoved = async () => (await localTip(store, worktree, name)).commit !== local.commit;
  if (await hasMoved()) return null;
  if (isBeingRebased(worktree.gitDir, ref))
    throw new Refusal("conflict", `${name} is being rebased in the project. Finish that, and retry.`);
  await updateWorkspace(store, worktree, { merging: commit });
  await how.announce(commit);
  const place = { ...inProject(store, worktree), config: durably };
  const checkout = await git(place, "for-each-ref", "--format=%(worktreepath)", ref);
  try {
    if (checkout && existsSync(checkout)) await moveCheckout(store, checkout, local, commit);
    else await git(place, "update-ref", "-m", "Needs You: merge", ref, commit, local.commit);
    return commit;
  } catch (error) {
    if (await hasMoved()) return null;
    throw error;
  }
}

/** The commit of a merge that was made just before a crash, and not yet recorded. */
export async function unrecordedMerge(store: Store, worktree: Worktree): Promise<string | undefined> {
  const { merging, baseBranch } = worktree;
  if (!merging) return undefined;
  const isThere = await isAncestor(inProject(store, worktree), merging, `refs/heads/${baseBranch}`).catch(
    () => false,
  );
  return isThere ? merging : undefined;
}

/** Git itself refuses where uncommitted, untracked or ignored files are in the way, and then changes nothing. */
async function moveCheckout(
  store: Store,
  cwd: string,
  { name, commit: tip }: Tip,
  commit: string,
): Promise<void> {
  const place = { store, cwd, config: { ...durably, [`branch.${name}.mergeOptions`]: "" } };
  const changed = (await git(place, "diff-tree", "-r", "-z", "--name-only", tip, commit)).split("\0");
  const words = (await gitScript(place, "git config --get-regexp '^filter[.]' || :")).split(/[\s"';]+/);
  const filter = changed.find((path) => path && words.some((word) => `/${word}`.endsWith(`/${path}`)));
  if (filter)
    throw new Refusal(
      "conflict",
      `The work changes ${filter}, which git would run as a filter in ${cwd}. Switch that checkout to another branch, and retry.`,
    );
  const options = [
    "--quiet",
    "--ff-only",
    "--no-autostash",
    "--no-overwrite-ignore",
    "--no-verify-signatures",
  ];
  await git(place, "merge", ...options, commit).catch((error) => {
    const said = messageOf(error).replace(`git failed in ${cwd}: `, "");
    const files = said.match(/(?<=^\t).+/gm);
    const what = files ? `Uncommitted changes to ${files.slice(0, 5).join(", ")} are` : "Something is";
    throw new Refusal(
      "conflict",
      `${what} in the way in ${cwd}, so ${name} was not moved. Commit or move that work, and retry.\n${said}`,
    );
  });
}
