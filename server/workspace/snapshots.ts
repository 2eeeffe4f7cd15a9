import { existsSync, readdirSync, realpathSync, rmSync, statSync, utimesSync } from "node:fs";
import { join } from "node:path";
import type { Readable } from "node:stream";
import { LRUCache } from "lru-cache";
import { Refusal } from "../errors.ts";
import type { DataFolder } from "../settings/settings.ts";
import { createGitDir } from "./git/create-repository.ts";
import { checkCommit, type GitPlace, git, runGit } from "./git/git.ts";
import { writeInto } from "./git/small-files.ts";
import { type GitWorkspace, inSnapshots } from "./workspace.ts";

// A snapshot is a commit of a workspace's files on top of its HEAD, or HEAD itself where nothing is uncommitted.
// Each workspace has a bare repository for them, with one loose ref for each.

const SUBJECT = "Needs You snapshot";

/** Past this size, the oldest snapshots of a workspace are dropped. */
const MAX_BYTES = 500 * 1024 * 1024;

/**
 * Opens a script that runs among a workspace's files. The objects and the index that it writes are thrown away, and
 * `record` makes a snapshot: with a fixed author and date, equal files give an equal commit. On top of the project's
 * history, set `parent_time`: git reads all of the history to place a commit that is older than its parent.
 */
export const withScratch = `
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
own=\${GIT_DIR:-$(git rev-parse --absolute-git-dir)}
[ ! -f "$own/index" ] || cp -p "$own/index" "$scratch/index"
export GIT_INDEX_FILE="$scratch/index" GIT_OBJECT_DIRECTORY="$scratch" \\
  GIT_ALTERNATE_OBJECT_DIRECTORIES="$own/objects:$SNAPSHOTS/objects"
parent_time=
record() {
  date="@\${parent_time:-1000000000} +0000"
  GIT_AUTHOR_NAME="Needs You" GIT_AUTHOR_EMAIL=needs-you@localhost GIT_AUTHOR_DATE=$date \\
  GIT_COMMITTER_NAME="Needs You" GIT_COMMITTER_EMAIL=needs-you@localhost GIT_COMMITTER_DATE=$date \\
  git commit-tree -m "${SUBJECT}" "$@"
}
`;

/** Defines `bring COMMIT KNOWN`, which copies a commit from the snapshots into a worktree's own repository. */
export const bringCommit = `
bring() {
  printf '%s\\n' $1 \${2:+^$2} | (unset GIT_WORK_TREE; GIT_DIR=$SNAPSHOTS git pack-objects --quiet --revs --local --missing=allow-any --window=0 --stdout) |
    git unpack-objects -q
}
`;

export function snapshotDirOf(dataDir: string, flowRunId: number): string {
  return join(realpathSync(dataDir), "snapshots", String(flowRunId));
}

export function createSnapshotDir(
  workspace: Pick<GitWorkspace, "snapshotDir" | "gitDir" | "mirror">,
  objectFormat: string,
) {
  const config = {
    "core.bare": "true",
    "core.looseCompression": "1",
    "core.fsync": "committed",
    "core.fsyncMethod": "batch",
  };
  createGitDir(workspace.snapshotDir, workspace, objectFormat, Object.entries(config));
}

export function hasSnapshot({ snapshotDir }: GitWorkspace, commit: string): boolean {
  return existsSync(join(snapshotDir, "refs/snapshots", checkCommit(commit)));
}

export function keepSnapshots({ snapshotDir }: { snapshotDir: string }, ...commits: (string | null)[]): void {
  for (const commit of new Set(commits)) {
    if (!commit) continue;
    const ref = `refs/snapshots/${checkCommit(commit)}`;
    // Its time says when it was last needed. Writing over a file would make the file system flush it.
    if (existsSync(join(snapshotDir, ref))) utimesSync(join(snapshotDir, ref), new Date(), new Date());
    else writeInto(snapshotDir, { [ref]: `${commit}\n` });
  }
}

export function checkSnapshot(workspace: GitWorkspace, commit: string): string {
  if (hasSnapshot(workspace, commit)) return commit;
  const what = `Flow run ${workspace.flowRunId} has no snapshot ${commit.slice(0, 12)}.`;
  throw new Refusal("not_found", `${what} It belongs to another flow run, or it has expired.`);
}

const sizes = new LRUCache<string, number>({ max: 1000 });

/**
 * Runs a script among the workspace's files that prints one line and then a pack, stores the pack's objects, and
 * returns the line. Git checks each object as it would in a fetch, so nothing in the sandbox writes the snapshots.
 */
export function receiveObjects(place: GitPlace, workspace: GitWorkspace, script: string, ...args: string[]) {
  const { store } = place;
  return runGit(place, ["sh", "-ec", script, "git", ...args], async (stdout: Readable) => {
    let line: string | undefined;
    let bytes = 0;
    async function* pack() {
      let start = Buffer.alloc(0);
      for await (const chunk of stdout) {
        bytes += chunk.length;
        if (line !== undefined) yield chunk;
        else {
          start = Buffer.concat([start, chunk]);
          const end = start.indexOf("\n");
          if (end < 0) continue;
          line = start.subarray(0, end).toString();
          yield start.subarray(end + 1);
        }
      }
    }
    await git({ ...inSnapshots(store, workspace), input: pack() }, "unpack-objects", "-q");
    sizes.set(workspace.snapshotDir, (sizes.get(workspace.snapshotDir) ?? sizeOf(workspace)) + bytes);
    return line ?? "";
  });
}

/** Drops the oldest snapshots until the rest fit. Those that the workspace's row names always stay. */
export async function boundSnapshots(
  store: DataFolder,
  workspace: GitWorkspace,
  maxBytes = MAX_BYTES,
): Promise<void> {
  const { snapshotDir } = workspace;
  if ((sizes.get(snapshotDir) ?? 0) <= maxBytes) return;
  const needed = new Set<unknown>(Object.values(workspace));
  const refs = join(snapshotDir, "refs/snapshots");
  const timeOf = (name: string) => statSync(join(refs, name)).mtimeMs;
  const spare = readdirSync(refs).filter((commit) => !needed.has(commit));
  spare.sort((a, b) => timeOf(a) - timeOf(b));
  while (sizeOf(workspace) > maxBytes && spare.length > 0) {
    for (const commit of spare.splice(0, Math.ceil(spare.length / 4))) rmSync(join(refs, commit));
    await git(inSnapshots(store, workspace), "prune", "--expire=now");
  }
  sizes.set(snapshotDir, sizeOf(workspace));
}

function sizeOf({ snapshotDir }: GitWorkspace): number {
  const entries = readdirSync(join(snapshotDir, "objects"), { recursive: true, withFileTypes: true });
  const size = (path: string) => statSync(path, { throwIfNoEntry: false })?.size ?? 0;
  return entries.reduce(
    (sum, entry) => sum + (entry.isFile() ? size(join(entry.parentPath, entry.name)) : 0),
    0,
  );
}

type Commit = {
  tree: string;
  parents: string[];
  subject: string;
  /** What was checked out when a snapshot was taken. */
  head: string;
};

const commits = new LRUCache<string, Commit>({ max: 2000 });

export async function readCommit(store: DataFolder, workspace: GitWorkspace, id: string): Promise<Commit> {
  const cached = commits.get(id);
  if (cached) return cached;
  const format = ["--no-walk", "--no-commit-header", "--format=%T%n%P%n%s"];
  const text = await git(inSnapshots(store, workspace), "rev-list", ...format, checkCommit(id));
  const [tree = "", parentList = "", subject = ""] = text.split("\n");
  const parents = parentList.split(" ").filter(Boolean);
  const commit = { tree, parents, subject, head: (subject === SUBJECT && parents[0]) || id };
  commits.set(id, commit);
  return commit;
}

/** Equal for two snapshots or commits exactly when their files are. */
export async function treeOf(store: DataFolder, workspace: GitWorkspace, commit: string): Promise<string> {
  return (await readCommit(store, workspace, commit)).tree;
}
