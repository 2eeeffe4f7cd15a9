import type { DataFolder } from "../../settings/settings.ts";
import { git, gitScript } from "../git/git.ts";
import { filesAmong, pathList, type RawPath, type Status, statOf } from "../git/status.ts";
import { keepSnapshots, receiveObjects, withScratch } from "../snapshots.ts";
import { type GitWorkspace, inFiles, inSnapshots } from "../workspace.ts";
import { setUpFilesOf } from "../worktrees/set-up-files.ts";

const record = `${withScratch}
rm -f "$GIT_INDEX_FILE"
git -c core.looseCompression=0 update-index --add -z --stdin
commit=$(record $(git write-tree))
echo $commit
echo $commit | git pack-objects --quiet --revs --window=0 --compression=0 --stdout`;

/** The ignored files that steps wrote, such as a build's output. Installed packages and caches do not count. */
export function ignoredOutput(workspace: GitWorkspace, { ignored }: Status): RawPath[] {
  const { root } = workspace;
  const { at, created } = setUpFilesOf(workspace);
  const setUps = new Set(created);
  const since = at || (statOf(root, ".git/info/exclude")?.ctimeMs ?? 0);
  const isNew = (path: RawPath) => !setUps.has(path) && (statOf(root, path)?.ctimeMs ?? 0) > since;
  return filesAmong(root, ignored).filter(isNew).toArray();
}

/** Keeps them as a commit of their own among the snapshots. Returns null if there are none. */
export async function recordIgnoredOutput(store: DataFolder, workspace: GitWorkspace, status: Status) {
  const paths = ignoredOutput(workspace, status);
  if (paths.length === 0) return null;
  const commit = await receiveObjects(
    inFiles(store, workspace, { input: pathList(paths) }),
    workspace,
    record,
  );
  keepSnapshots(workspace, commit);
  return commit;
}

/** Each file's blob, by its path. */
export async function listIgnoredOutput(store: DataFolder, workspace: GitWorkspace, commit: string) {
  const lines = (await git(inSnapshots(store, workspace), "ls-tree", "-r", "-z", commit))
    .split("\0")
    .filter(Boolean);
  return new Map(
    lines.map((line) => [line.slice(line.indexOf("\t") + 1), line.slice(0, line.indexOf("\t"))]),
  );
}

/** Writes the files of those commits, which its snapshots must have, into a workspace. */
export async function writeIgnoredOutput(
  store: DataFolder,
  workspace: GitWorkspace,
  commits: string[],
): Promise<void> {
  const script = `${withScratch}
for commit; do git read-tree $commit; git checkout-index --all --force; done`;
  if (commits.length > 0) await gitScript(inFiles(store, workspace), script, ...commits);
}
