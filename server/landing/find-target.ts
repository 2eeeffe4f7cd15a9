import { Refusal } from "../errors.ts";
import type { Connection } from "../forges/connect.ts";
import { withRemote } from "../pull-requests/remote.ts";
import type { Store } from "../store/store.ts";
import { git, isAncestor } from "../workspace/git/git.ts";
import { syncMirror } from "../workspace/git/mirror.ts";
import { inTurn } from "../workspace/in-turn.ts";
import { inProject, type Worktree } from "../workspace/workspace.ts";
import { baseTips, defaultBase, fetchFiles } from "../workspace/worktrees/base.ts";

/** A branch to bring in, and the commit that it is at. The workspace has its objects. */
export type Tip = { name: string; commit: string };

/** Fetches branches from the forge into the project's `origin/…`, as `git fetch` would. One that is gone is left out. */
export function fetchTips(
  store: Store,
  worktree: Worktree,
  connection: Connection,
  names: string[],
  signal: AbortSignal,
): Promise<Map<string, Tip>> {
  const fetchAll = () =>
    withRemote(store, { ...worktree, commit: worktree.base }, connection, signal, async (remote) => {
      const tips = new Map<string, Tip>();
      for (const name of names) {
        if (!(await remote.tip(name))) continue;
        const script =
          'git fetch --quiet --no-tags --no-filter forge "+refs/heads/$1:refs/heads/$1"; git rev-parse "refs/heads/$1"; pwd';
        const [commit = "", folder = ""] = (await remote.run(script, name)).split("\n");
        // The project's own git settings never see the token.
        const place = { ...inProject(store, worktree), config: { "protocol.file.allow": "always" }, signal };
        const options = ["--quiet", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules"];
        await git(place, "fetch", ...options, folder, `+refs/heads/${name}:refs/remotes/origin/${name}`);
        await fetchFiles(store, worktree, commit);
        tips.set(name, { name, commit });
      }
      await syncMirror(store, worktree, { force: true });
      return tips;
    });
  return inTurn(`fetch ${worktree.gitDir}`, fetchAll);
}

/** Where the project's own branch is. */
export async function localTip(store: Store, worktree: Worktree, name: string | null): Promise<Tip> {
  const commit =
    name && (await syncMirror(store, worktree, { force: true })).get(`refs/heads/${name}`)?.commit;
  if (name && commit) return { name, commit };
  throw new Refusal(
    "not_found",
    name
      ? `The project has no branch ${name}. Create it, and retry.`
      : "This flow run did not start from a branch, so it has no base to update from or to merge into.",
  );
}

/** The project's branch, or its upstream where that is simply ahead: what a new flow run would start from. */
export async function newestTip(store: Store, worktree: Worktree, name: string | null): Promise<Tip> {
  const local = await localTip(store, worktree, name);
  const { commit } = await defaultBase(store, { ...worktree, head: local.commit, branch: name }, () => {});
  await syncMirror(store, worktree, { force: true });
  return { ...local, commit };
}

/** What a local merge builds on. Work that started from the upstream brings those commits along, as a pull would. */
export async function mergeTip(store: Store, worktree: Worktree, local: Tip): Promise<Tip> {
  const place = inProject(store, worktree);
  const [, upstream] = baseTips(await syncMirror(store, worktree), local.name);
  const from = worktree.workBase ?? worktree.base;
  const isPull =
    upstream && (await isAncestor(place, from, upstream)) && (await isAncestor(place, local.commit, from));
  return isPull ? { ...local, commit: from } : local;
}
