import { hash } from "node:crypto";
import { realpathSync } from "node:fs";
import { dirname, relative } from "node:path";
import { LRUCache } from "lru-cache";
import { isWithin } from "../../processes/paths.ts";
import type { DataFolder } from "../../settings/settings.ts";
import { checkCommit } from "../git/git.ts";
import { statusOf } from "../git/known-status.ts";
import {
  canRead,
  pathList,
  type RawPath,
  readable,
  readStatus,
  type Status,
  stampOf,
  statOf,
  statusCommand,
} from "../git/status.ts";
import { hasSnapshot, keepSnapshots, receiveObjects, withScratch } from "../snapshots.ts";
import { type GitWorkspace, inFiles } from "../workspace.ts";
import { setUpFilesOf, wasCreatedBy } from "../worktrees/set-up-files.ts";

export type Files = {
  status: Status;
  snapshot: string;
  /** Where the flow run's own branch is in its repository, if a step has not deleted it. */
  tip: string | null;
  /** Files in which a step's changes cannot be told from those of the set-up command. */
  mixed: string[];
};

/**
 * Its input is `$SET_BYTES` of index entries, and then the paths to read from disk. Its arguments name, in threes, the
 * files that both the set-up and a step changed: what the set-up did is merged out of them.
 */
const takeSnapshot = `${withScratch}
add() { git -c core.looseCompression=0 update-index --add --remove --replace -z --stdin; }
if [ $SET_BYTES = 0 ]; then add; else
  cat > "$scratch/input"
  head -c $SET_BYTES "$scratch/input" | git update-index -z --index-info
  tail -c +$((SET_BYTES + 1)) "$scratch/input" | add
fi
mixed= count=0
while [ $# -gt 0 ]; do
  now=$(git rev-parse --quiet --verify ":0:$1") || now=
  if [ -n "$now" ] && [ "$now" != "$(git rev-parse --quiet --verify "$HEAD:$1")" ]; then
    blob=\${2#* }
    if git cat-file blob $now > "$scratch/now" && git cat-file blob "$3" > "$scratch/after" && git cat-file blob $blob > "$scratch/before" &&
      git merge-file --quiet "$scratch/now" "$scratch/after" "$scratch/before"
    then blob=$(git hash-object -w --no-filters "$scratch/now")
    elif [ $now != "$3" ]; then mixed="$mixed $count"; fi
    git update-index --add --cacheinfo "\${2% *},$blob,$1"
  fi
  shift 3
  count=$((count + 1))
done
tree=$(git write-tree --missing-ok)
[ -z "$HEAD" ] || set -- $(git rev-list --no-walk --no-commit-header --format='%T %ct' $HEAD)
parent_time=$2
if [ $tree = "$1" ]; then commit=$HEAD; else commit=$(record \${HEAD:+-p $HEAD} $tree); fi
tip=\${TIP:-$(git rev-parse --quiet --verify "refs/heads/$BRANCH^{commit}")} || tip=
echo $commit \${tip:--} $mixed
printf '%s\\n' $commit $tip $KNOWN | git pack-objects --quiet --revs --missing=allow-any --window=0 --compression=0 --stdout`;

const lastRead = new LRUCache<string, Omit<Files, "status"> & { fingerprint: string }>({ max: 1000 });

/**
 * Takes a snapshot. While nothing has changed, that costs at most one `git status`. With `alone`, no step is running there,
 * so git may also refresh the index, which makes the next one faster.
 */
export async function readFiles(
  store: DataFolder,
  workspace: GitWorkspace,
  { alone = false } = {},
): Promise<Files> {
  const { kind, root, branch, snapshotDir } = workspace;
  const env = { GIT_OPTIONAL_LOCKS: alone && kind === "worktree" && !isIndexNew(root) ? "1" : "0" };
  const command = [...statusCommand, "--", ...pathspecOf(store, workspace)];
  const askGit = () => readStatus(inFiles(store, workspace, { env }), command);
  const status = await (kind === "worktree" ? statusOf(root, askGit) : askGit());
  const { head } = status;
  const { set, read, edited } = whatToRecord(workspace, status);

  const onBranch = branch === null || status.branch === branch;
  const isClean = status.changes.length + set.length + read.length === 0;
  if (head && onBranch && isClean && hasSnapshot(workspace, head))
    return { status, snapshot: head, tip: head, mixed: [] };
  const fingerprint = hash(
    "sha1",
    JSON.stringify([head, status.changes, set, read.map((path) => [path, stampOf(root, path)])]),
  );
  const last = lastRead.get(snapshotDir);
  // A submodule can move to another commit with no change to its folder's stamp.
  const isReliable = onBranch && !status.changes.some(({ submodule }) => submodule.startsWith("SC"));
  if (isReliable && last?.fingerprint === fingerprint && hasSnapshot(workspace, last.snapshot))
    return { ...last, status };

  const known = [workspace.latest, workspace.start, workspace.firstHead].filter(Boolean);
  const place = inFiles(store, workspace, {
    input: pathList([...set, ...read]),
    env: {
      SET_BYTES: String(pathList(set).length),
      HEAD: head ?? "",
      BRANCH: branch ?? "",
      TIP: (branch && onBranch && head) || "",
      KNOWN: known.map((commit) => `^${commit}`).join(" "),
    },
  });
  const args = edited.flatMap(([path, { before, after }]) => [readable(path), before, after]);
  const [snapshot = "", tip = "-", ...mixed] = (
    await receiveObjects(place, workspace, takeSnapshot, ...args)
  ).split(" ");
  const files = {
    snapshot,
    tip: tip === "-" ? null : checkCommit(tip),
    mixed: mixed.flatMap((index) => edited[Number(index)]?.[0] ?? []),
  };
  keepSnapshots(workspace, snapshot, files.tip);
  if (isReliable) lastRead.set(snapshotDir, { ...files, fingerprint });
  return { ...files, status };
}

/** Git counts in whole seconds, so it gains nothing from writing the index again in the same one. */
function isIndexNew(root: string): boolean {
  return Math.floor((statOf(root, ".git/index")?.mtimeMs ?? 0) / 1000) === Math.floor(Date.now() / 1000);
}

/** How the index must change to hold the files as they are, except for what the set-up command wrote. */
function whatToRecord(workspace: GitWorkspace, status: Status) {
  const setUp = setUpFilesOf(workspace);
  const isSetUps = wasCreatedBy(setUp);
  const absent = (path: RawPath, entry: string) => `${entry.replaceAll(/\w/g, "0")}\t${path}`;
  const set: string[] = [];
  // A save asks about the others.
  const isReadable = (path: RawPath) =>
    workspace.kind !== "worktree" || [path, dirname(path)].every((each) => canRead(workspace.root, each));
  const read = [
    ...status.unmerged,
    ...status.untracked.filter((path) => !path.endsWith("/") && !isSetUps(path) && isReadable(path)),
  ];
  for (const { path, staged, unstaged, indexEntry } of status.changes) {
    if (Object.hasOwn(setUp.changed, path)) continue;
    if (unstaged === "D" || ([staged, unstaged].includes("A") && isSetUps(path)))
      set.push(absent(path, indexEntry));
    else if (unstaged !== "." && isReadable(path)) read.push(path);
  }
  const edited = [];
  for (const [path, file] of Object.entries(setUp.changed)) {
    const isUntouched = stampOf(workspace.root, path) === file.stamp;
    // Taking the entry out also takes away the mark that hides the file from git.
    set.push(isUntouched ? `${file.before}\t${path}` : absent(path, file.before));
    if (isUntouched) continue;
    read.push(path);
    edited.push([path, file] as const);
  }
  return { set, read, edited };
}

function pathspecOf({ dataDir }: DataFolder, { kind, root, path }: GitWorkspace): string[] {
  if (kind === "worktree") return [];
  const data = realpathSync(dataDir);
  // A data folder inside the project holds secrets, which must never reach a snapshot.
  const leftOut = isWithin(data, path) ? [`:(exclude,literal)${relative(root, data) || "."}`] : [];
  return [`:(literal)${relative(root, path) || "."}`, ...leftOut];
}
