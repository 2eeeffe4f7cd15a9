import { existsSync } from "node:fs";
import { join } from "node:path";
import { LRUCache } from "lru-cache";
import type { DataFolder } from "../../settings/settings.ts";
import type { Store } from "../../store/store.ts";
import { git, gitScript, isAncestor } from "../git/git.ts";
import { type ProjectRefs, refsOrLastKnown, syncMirror } from "../git/mirror.ts";
import { followShallow } from "../git/shallow.ts";
import { named } from "../git/status.ts";
import { inTurn } from "../in-turn.ts";
import { boundSnapshots, keepSnapshots, readCommit } from "../snapshots.ts";
import {
  checkPresent,
  findWorkspace,
  type GitWorkspace,
  inSnapshots,
  isInGit,
  isPresent,
  isWorktree,
  updateWorkspace,
  type Worktree,
} from "../workspace.ts";
import { baseTips, fetchFiles, fetchUpstream } from "../worktrees/base.ts";
import { type Files, readFiles } from "./read-files.ts";

/** Why the files as they are cannot be taken for the work, and what a person can do about it in the worktree. */
export type Doubt = {
  what: string;
  remedy: string;
  /** What a card can offer: a git command that removes the doubt, or without one, to save in spite of it. */
  choice?: { label: string; git?: string[] };
};

const operations = {
  "rebase-merge": "rebase",
  "rebase-apply/applying": "am",
  "rebase-apply": "rebase",
  MERGE_HEAD: "merge",
  CHERRY_PICK_HEAD: "cherry-pick",
  REVERT_HEAD: "revert",
  sequencer: "cherry-pick",
};

/** Runs `work` while nothing else of the server's reads or changes the workspace's files. */
export function withFiles<Result>(store: DataFolder, flowRunId: number, work: () => Promise<Result>) {
  return inTurn(`files ${store.dataDir} ${flowRunId}`, work);
}

/** `withFiles`, on the workspace's newest row. Null outside git. */
export function withWorkspace<Result>(
  store: Store,
  flowRunId: number,
  work: (workspace: GitWorkspace) => Promise<Result>,
): Promise<Result | null> {
  return withFiles(store, flowRunId, async () => {
    const workspace = await findWorkspace(store, flowRunId);
    return isInGit(workspace) ? work(workspace) : null;
  });
}

/**
 * The one place that decides what a flow run's work is: the snapshot `work`, measured from `workBase`, which it stores
 * in the row. That is the files as they are, unless there is a doubt. Then it is the last state that had none, or the
 * branch's newer commits.
 */
export async function findWork(store: Store, workspace: GitWorkspace, { alone = false } = {}) {
  const files = await readFiles(store, workspace, { alone });
  const { work, doubt, ...judged } = isWorktree(workspace)
    ? await judge(store, workspace, files)
    : { work: files.snapshot, workBase: workspace.base, doubt: undefined };
  const found = { latest: files.snapshot, work, workBase: judged.workBase };
  if (found.latest !== workspace.latest || work !== workspace.work || found.workBase !== workspace.workBase) {
    keepSnapshots(workspace, work, found.workBase);
    await updateWorkspace(store, workspace, found);
    await boundSnapshots(store, workspace);
  }
  return { files, doubt };
}

/** The work as it was last found. */
export function workOf({ work, workBase, start, base }: GitWorkspace): { before: string; after: string } {
  return { before: workBase ?? base, after: work ?? start };
}

/** Records the workspace's files as they are, untracked ones included, and returns the snapshot. Null outside git. */
export function snapshot(
  store: Store,
  flowRunId: number,
  options?: { alone: boolean },
): Promise<string | null> {
  return withWorkspace(store, flowRunId, async (workspace) => {
    await checkPresent(store, workspace);
    return (await findWork(store, workspace, options)).files.snapshot;
  });
}

/** The workspace's row: up to date while its flow run can work there, and otherwise as it was last seen. */
export function currentWorkspace(store: Store, flowRunId: number): Promise<GitWorkspace | null> {
  return withWorkspace(store, flowRunId, async (workspace) => {
    if (workspace.stage === "ready" && isPresent(workspace)) await findWork(store, workspace);
    return workspace;
  });
}

async function judge(store: DataFolder, worktree: Worktree, files: Files) {
  const { status, tip, snapshot } = files;
  const { before, after } = workOf(worktree);
  const line = status.head ? await placeOnLine(store, worktree, status.head, tip) : undefined;
  const doubt = unfinishedOperation(worktree, files) ?? (line ? undefined : offLine(worktree, files));
  if (line && !doubt) return { work: snapshot, workBase: line.base, doubt };

  const last = (await readCommit(store, worktree, after)).head;
  const isNewer = tip && tip !== last && (await isAncestor(inSnapshots(store, worktree), last, tip));
  const own = isNewer ? await placeOnLine(store, worktree, tip, tip) : undefined;
  return tip && own ? { work: tip, workBase: own.base, doubt } : { work: after, workBase: before, doubt };
}

function unfinishedOperation({ root }: Worktree, { status }: Files): Doubt | undefined {
  const has = (name: string) => existsSync(join(root, ".git", name));
  const conflicts = status.unmerged.length > 0 ? `, with conflicts in ${named(status.unmerged)}` : "";
  const operation = Object.entries(operations).find(([file]) => has(file))?.[1];
  if (operation)
    return {
      what: `A \`git ${operation}\` is unfinished${conflicts}`,
      remedy: `Finish it, or run \`git ${operation} --abort\``,
      choice: { label: `Abort the ${operation} and save`, git: [operation, "--abort"] },
    };
  if (has("BISECT_START"))
    return {
      what: "A `git bisect` is unfinished",
      remedy: "Run `git bisect reset`",
      choice: { label: "End the bisect and save", git: ["bisect", "reset"] },
    };
  if (conflicts)
    return {
      what: `A git command is unfinished${conflicts}`,
      remedy: "Resolve them and `git add` the files",
    };
  return undefined;
}

function offLine({ branch, firstHead }: Worktree, { status, tip }: Files): Doubt {
  const start = firstHead.slice(0, 12);
  if (status.branch === branch)
    return {
      what: `The branch ${branch} no longer holds the commit that it started from, ${start}`,
      remedy: `Run \`git merge ${start}\`, or reset the branch to the work`,
    };
  return {
    what: `HEAD has left the branch ${branch}, and is ${status.branch ? `on ${status.branch}` : `at ${status.head?.slice(0, 12)}`}`,
    remedy: `Run \`git switch ${tip ? branch : `-c ${branch} ${start}`}\`, and merge whatever else belongs to the work`,
    ...(tip && { choice: { label: `Go back to ${branch} and save its work`, git: ["switch", branch] } }),
  };
}

const lines = new LRUCache<string, { base?: string }>({ max: 1000 });

/** If `head` carries on the flow run's branch, returns where its own changes begin: what a forge would compare with. */
async function placeOnLine(store: DataFolder, worktree: Worktree, head: string, tip: string | null) {
  const { firstHead, base, baseBranch, root, snapshotDir } = worktree;
  if (head === firstHead && (tip ?? head) === head) return { base };
  const key = `${snapshotDir} ${head} ${tip}`;
  if (!lines.has(key)) {
    // A step may have fetched a newer base. Its refs are not trusted, since they could hide commits from the diff.
    if (baseBranch && existsSync(join(root, ".git/FETCH_HEAD")))
      await fetchUpstream(store, worktree, baseBranch).catch(() => {});
    lines.set(key, { base: await findLineBase(store, worktree, head, tip) });
  }
  const found = lines.get(key)?.base;
  return found === undefined ? undefined : { base: found };
}

async function findLineBase(store: DataFolder, worktree: Worktree, head: string, tip: string | null) {
  const { firstHead, base, baseBranch, branch } = worktree;
  const place = inSnapshots(store, worktree);
  const refs = await refsOrLastKnown(store, worktree);
  const { before, after } = workOf(worktree);
  await followShallow(store, worktree);
  const tips = [...targetTips(refs, baseBranch), ...(before === base ? [] : [before])];

  if (head !== tip) {
    // A new branch or a detached HEAD is fine if it only adds commits that steps made.
    const own = tip ?? (await readCommit(store, worktree, after)).head;
    if (!(await isAncestor(place, own, head))) return undefined;
    const count = (known: string[]) =>
      git(
        { ...place, input: known.map((commit) => `^${commit}\n`).join("") },
        "rev-list",
        "--count",
        head,
        `^${own}`,
        "--stdin",
      );
    const others = [...(refs ?? [])].flatMap(([name, { commit }]) =>
      name === `refs/heads/${branch}` ? [] : commit,
    );
    if ((await count(tips)) !== (await count([...tips, ...others]))) return undefined;
  }
  const found = await gitScript(place, 'git merge-base "$@" || :', head, firstHead, ...tips);
  if (found === firstHead) return base;
  if (!found || !(tips.includes(found) || (await isAncestor(place, firstHead, head)))) return undefined;
  await fetchFiles(store, worktree, found)
    .then(() => syncMirror(store, worktree, { force: true }))
    .catch(() => {});
  return found;
}

/** Work that began at a tag or a commit, or whose base branch is gone, is meant for the default branch. */
function targetTips(refs: ProjectRefs | undefined, baseBranch: string | null): string[] {
  const remoteDefault = refs?.get("refs/remotes/origin/HEAD")?.symref.replace("refs/remotes/origin/", "");
  const candidates = [baseBranch, remoteDefault ?? null, "main", "master"];
  return candidates.map((branch) => baseTips(refs, branch)).find((tips) => tips.length > 0) ?? [];
}
