import { readdir } from "node:fs/promises";
import { buffer } from "node:stream/consumers";
import type { DataFolder } from "../../settings/settings.ts";
import { runGit } from "../git/git.ts";
import {
  canRead,
  fileAt,
  pathList,
  type RawPath,
  readStatus,
  type Status,
  statOf,
  statusCommand,
} from "../git/status.ts";
import { withScratch } from "../snapshots.ts";
import { inFiles, type Worktree } from "../workspace.ts";
import { setUpFilesOf, wasCreatedBy } from "../worktrees/set-up-files.ts";

/** `.git`, and the names that stand for it on some file system. Git stores none of them. */
const reservedName = /^(\.git|git~1)[. ]*(:.*)?$/i;

/** A sparse checkout marks the files that it lacks. Git itself takes that mark off one that is there. */
const listIndex = `
[ "$(git config --bool core.sparseCheckout)" != true ] || printf sparse
printf '\\0'
git ls-files -z -v --stage`;

const withoutMarks = `${withScratch}
cat > "$scratch/marked"
for mark in assume-unchanged skip-worktree; do git update-index --no-$mark -z --stdin < "$scratch/marked"; done
"$@"`;

/** A status is read again once a file changes, so these need no second search. */
const complete = new WeakSet<Status>();

/** For the status of files that the server has just checked out. */
export function markComplete(status: Status): Status {
  complete.add(status);
  return status;
}

/** What steps wrote that `git status` does not show, and that no snapshot holds. */
export async function findUnseenWork(store: DataFolder, worktree: Worktree, status: Status) {
  if (complete.has(status)) return { hidden: [], reserved: [], unreadable: [] };
  const found = await search(store, worktree, status);
  if (Object.values(found).flat().length === 0) markComplete(status);
  return found;
}

async function search(store: DataFolder, worktree: Worktree, status: Status) {
  const { root } = worktree;
  const setUp = setUpFilesOf(worktree);
  const isSteps = (path: RawPath) => (statOf(root, path)?.ctimeMs ?? Infinity) > setUp.at;
  const listed = await runGit(inFiles(store, worktree), ["sh", "-ec", listIndex], buffer);
  const [isSparse, ...entries] = listed.toString("latin1").split("\0");
  const pathsOf = (pattern: RegExp) =>
    entries.filter((entry) => pattern.test(entry)).map((entry) => entry.slice(entry.indexOf("\t") + 1));

  const marked = pathsOf(isSparse ? /^h/ : /^[hsS]/).filter(
    (path) => !Object.hasOwn(setUp.changed, path) && isSteps(path),
  );
  const submodules = pathsOf(/^. 160000/).map((path) => `${path}/`);
  const repositories = status.untracked.filter((path) => path.endsWith("/"));
  const skipped = new Set([".git/", ...status.ignored, ...repositories, ...submodules]);
  const isSetUps = wasCreatedBy(setUp);
  const [hidden, { reserved, closed }] = await Promise.all([
    findEdited(store, worktree, marked),
    lookThrough(root, (path) => skipped.has(path) || isSetUps(path)),
  ]);
  const files = [...status.untracked, ...status.changes.map(({ path }) => path)];
  const unreadable = [
    ...closed.filter(isSteps),
    ...files.filter((path) => !isSetUps(path) && !canRead(root, path)),
  ];
  return { hidden, reserved: reserved.filter(isSteps), unreadable };
}

async function findEdited(store: DataFolder, worktree: Worktree, marked: RawPath[]): Promise<RawPath[]> {
  if (marked.length === 0) return [];
  const place = inFiles(store, worktree, { input: pathList(marked) });
  const { changes } = await readStatus(place, ["sh", "-ec", withoutMarks, "git", ...statusCommand]);
  const edited = new Set(changes.flatMap(({ path, unstaged }) => (unstaged === "." ? [] : path)));
  return marked.filter((path) => edited.has(path));
}

/** Finds the folders that git cannot open, and whatever has a name that it passes over and is not empty. */
async function lookThrough(root: string, isSkipped: (path: RawPath) => boolean) {
  const list = (folder: RawPath) =>
    readdir(fileAt(root, folder), { encoding: "latin1", withFileTypes: true });
  const reserved: RawPath[] = [];
  const closed: RawPath[] = [];
  const folders = [""];
  for (const folder of folders)
    for (const entry of await list(folder).catch(() => [])) {
      const isFolder = entry.isDirectory();
      const isReserved = reservedName.test(entry.name);
      const path = `${folder}${entry.name}${isFolder ? "/" : ""}`;
      if (!(isFolder || isReserved) || isSkipped(path)) continue;
      if (!canRead(root, path)) closed.push(path);
      else if (!isReserved) folders.push(path);
      else if (isFolder ? (await list(path)).length : statOf(root, path)?.size) reserved.push(path);
    }
  return { reserved, closed };
}
