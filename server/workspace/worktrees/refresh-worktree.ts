import { lstatSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { LRUCache } from "lru-cache";
import type { DataFolder } from "../../settings/settings.ts";
import type { Store } from "../../store/store.ts";
import { gitScript } from "../git/git.ts";
import { type ProjectRefs, refsOrLastKnown } from "../git/mirror.ts";
import { followShallow } from "../git/shallow.ts";
import { readIfPresent, writeInto } from "../git/small-files.ts";
import { withWorkspace } from "../work/find-work.ts";
import { inFiles, isWorktree, type Worktree } from "../workspace.ts";

/** Beside the snapshots: the project's refs as the worktree last got them. */
const SHOWN = "project-refs.json";

const shown = new LRUCache<string, ProjectRefs>({ max: 1000 });

/** The worktrees that were made a moment ago, whose first step needs no newer refs. */
const justMade = new LRUCache<string, true>({ max: 100, ttl: 50 });

// One change can clash with a ref that a step made, and then the others are made one by one.
const updateRefs = `
changes=$(awk -v current="$(git symbolic-ref --quiet HEAD)" '$2 != current')
update() { printf '%s\\n' "$1" | git -c core.logAllRefUpdates=false update-ref --no-deref --stdin; }
[ -z "$changes" ] || update "$changes" || printf '%s\\n' "$changes" | while read -r line; do update "$line" || :; done`;

export function rememberRefs({ snapshotDir }: { snapshotDir: string }, refs: ProjectRefs): void {
  writeInto(snapshotDir, { [SHOWN]: JSON.stringify([...refs]) });
  shown.set(snapshotDir, refs);
}

/** `rememberRefs`, for a spare that is about to run its first step. */
export function rememberFirstRefs(worktree: { snapshotDir: string }, refs: ProjectRefs): void {
  rememberRefs(worktree, refs);
  justMade.set(worktree.snapshotDir, true);
}

export function shownRefs({ snapshotDir }: Worktree): ProjectRefs {
  return shown.get(snapshotDir) ?? new Map(JSON.parse(readIfPresent(join(snapshotDir, SHOWN)) || "[]"));
}

/** Gives the worktree's repository the branches and tags that have changed in the project. Returns them all. */
async function refreshRefs(store: DataFolder, worktree: Worktree): Promise<ProjectRefs | undefined> {
  const last = shownRefs(worktree);
  if (justMade.get(worktree.snapshotDir) && justMade.delete(worktree.snapshotDir)) return last;
  const refs = await refsOrLastKnown(store, worktree);
  if (refs) await followShallow(store, worktree);
  if (!refs || refs === last) return refs;
  const own = `refs/heads/${worktree.branch}`;
  const changes = [
    ...[...last].flatMap(([name, { commit }]) =>
      refs.has(name) || name === own ? [] : `delete ${name} ${commit}\n`,
    ),
    ...[...refs].flatMap(([name, { commit, symref }]) =>
      symref || name === own || last.get(name)?.commit === commit ? [] : `update ${name} ${commit}\n`,
    ),
  ];
  if (changes.length > 0) await gitScript(inFiles(store, worktree, { input: changes.join("") }), updateRefs);
  rememberRefs(worktree, refs);
  return refs;
}

/** Removes the locks that a killed git left. No step may be running in the worktree. */
export async function clearLocks(store: DataFolder, worktree: Worktree): Promise<void> {
  const hasLock = (folder: string, recursive: boolean) =>
    lstatSync(folder, { throwIfNoEntry: false })?.isDirectory() &&
    readdirSync(folder, { recursive, withFileTypes: true }).some(({ name }) => name.endsWith(".lock"));
  const gitDir = join(worktree.root, ".git");
  if (hasLock(gitDir, false) || hasLock(join(gitDir, "refs"), true))
    await gitScript(inFiles(store, worktree), `find "$GIT_DIR" -name '*.lock' -type f -delete`);
}

/**
 * Readies a workspace for a step. Returns its files if no step has touched them yet, and whether the project's branch
 * has moved since the last save.
 */
export async function refreshWorktree(store: Store, flowRunId: number, { alone }: { alone: boolean }) {
  return withWorkspace(store, flowRunId, async (worktree) => {
    if (!isWorktree(worktree)) return null;
    if (alone) await clearLocks(store, worktree);
    const tip = (await refreshRefs(store, worktree))?.get(`refs/heads/${worktree.branch}`)?.commit;
    const { latest, start, saved } = worktree;
    return {
      untouched: latest || (saved ?? start) !== start ? undefined : start,
      branchMoved: Boolean(saved && tip && tip !== saved),
    };
  });
}
