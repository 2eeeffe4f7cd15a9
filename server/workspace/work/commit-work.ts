import type { DataFolder } from "../../settings/settings.ts";
import { git, gitScript, isAncestor } from "../git/git.ts";
import { identityOf } from "../git/identity.ts";
import { readCommit, treeOf } from "../snapshots.ts";
import { inProject, inSnapshots, type Worktree } from "../workspace.ts";
import { workOf } from "./find-work.ts";
import { checkoutOn } from "./project-branch.ts";

/** The commits that the saved work must descend from. */
export async function parentsOf(
  store: DataFolder,
  worktree: Worktree,
  added: string | undefined,
): Promise<string[]> {
  const place = inSnapshots(store, worktree);
  const { saved, base } = worktree;
  const { before, after } = workOf(worktree);
  const { head } = await readCommit(store, worktree, after);
  const independent = async (...commits: string[]) =>
    (await git(place, "merge-base", "--independent", ...commits)).split("\n");
  if (!saved || (saved === head && !added)) return [head];
  // Whoever rewrote the commits that were saved, the old ones must not come back.
  const savedHead = (await readCommit(store, worktree, worktree.savedWork ?? saved)).head;
  const isRewritten = !(await isAncestor(place, savedHead, added ?? head));
  if (added && isRewritten) return before === base ? [added] : independent(added, before);
  if (added) return independent(added, head);
  return !isRewritten && (await mustKeep(store, worktree, saved, head)) ? independent(saved, head) : [head];
}

/** The commit that holds the work: HEAD, the last saved one, or a new one. */
export async function commitWork(store: DataFolder, worktree: Worktree, message: string, parents: string[]) {
  const place = inSnapshots(store, worktree);
  const { saved } = worktree;
  const { tree, head } = await readCommit(store, worktree, workOf(worktree).after);
  const [only = head] = parents;
  if (parents.length === 1 && (await treeOf(store, worktree, only)) === tree) return only;
  const last = saved && (await readCommit(store, worktree, saved));
  if (saved && last && last.tree === tree && `${last.parents}` === `${parents}` && last.subject === message)
    return saved;

  const env = { ...place.env, ...(await identityOf(store, worktree)) };
  return git(
    { ...place, env, input: message },
    "commit-tree",
    ...parents.flatMap((each) => ["-p", each]),
    tree,
  );
}

/** A provisional commit is replaced by the next one, unless someone has built on it or merged it. */
async function mustKeep(
  store: DataFolder,
  worktree: Worktree,
  saved: string,
  head: string,
): Promise<boolean> {
  const place = inSnapshots(store, worktree);
  const ahead = Number(await git(place, "rev-list", "--count", saved, `^${head}`));
  if (ahead === 0) return false;
  if (ahead > 1 || (await checkoutOn(store, worktree))) return true;
  const list = 'git for-each-ref --format="%(refname)" --contains $1 refs/heads refs/remotes refs/tags || :';
  const holders = await gitScript(inProject(store, worktree), list, saved);
  return holders !== "" && holders !== `refs/heads/${worktree.branch}`;
}
