import type { DataFolder } from "../../settings/settings.ts";
import type { Store } from "../../store/store.ts";
import { gitScript } from "../git/git.ts";
import {
  disposable,
  filesAmong,
  pathList,
  type RawPath,
  readable,
  readStatus,
  stampOf,
  statOf,
  statusCommand,
} from "../git/status.ts";
import { type GitWorkspace, inFiles, updateWorkspace, type Workspace } from "../workspace.ts";

/** What the set-up command wrote. It may hold secrets, so it is never part of the work. */
export type SetUpFiles = {
  /** When it ended. */
  at: number;
  /** New files, ignored or not, and folders that are left out as a whole, which end in a slash. */
  created: RawPath[];
  /** Tracked files: the mode and blob that each had before, and its blob and stamp afterwards. */
  changed: Record<RawPath, { before: string; after: string; stamp: string }>;
  /** The blobs of the files that it wrote, by which a copy is known too. */
  blobs: Record<string, RawPath>;
  /** Its folders were removed when the flow run ended. */
  freed?: true;
};

const MAX_HASHED = 200;
const MAX_IN_FOLDER = 20;
/** A step may well write a file equal to a smaller one. */
const SMALLEST_HASHED = 8;
const LARGEST_HASHED = 1024 * 1024;

export function setUpFilesOf({ setUpFiles }: Workspace): SetUpFiles {
  return setUpFiles ? JSON.parse(setUpFiles) : { at: 0, created: [], changed: {}, blobs: {} };
}

export function wasCreatedBy({ created }: SetUpFiles): (path: RawPath) => boolean {
  const all = new Set(created);
  const folders = created.filter((path) => path.endsWith("/"));
  return (path) => all.has(path) || folders.some((folder) => path.startsWith(folder));
}

/** The copy of the index holds the files that the set-up began with, so the status shows only what it did. */
const statusSince = `
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cp -p "$GIT_DIR/index" "$scratch/index"
export GIT_INDEX_FILE="$scratch/index" GIT_ALTERNATE_OBJECT_DIRECTORIES="$SNAPSHOTS/objects"
git read-tree --reset $1
shift
"$@"`;

/** Finds what the set-up command wrote, and hides it from the `git add` and `git commit` of steps. */
export async function recordSetUpFiles(store: Store, workspace: GitWorkspace): Promise<void> {
  const { root, latest, start } = workspace;
  const place = inFiles(store, workspace);
  const status = await readStatus(place, [
    "sh",
    "-ec",
    statusSince,
    "git",
    latest ?? start,
    ...statusCommand,
  ]);
  const earlier = setUpFilesOf(workspace);
  const created = [
    ...new Set([...status.untracked.map((path) => disposable.exec(path)?.[0] ?? path), ...status.ignored]),
  ];
  const before = new Map(Object.entries(earlier.changed).map(([path, entry]) => [path, entry.before]));
  for (const { path, unstaged, submodule, indexEntry } of status.changes)
    if (unstaged !== "." && submodule.startsWith("N")) before.set(path, indexEntry);

  const isSmallFile = (path: RawPath) => {
    const stat = statOf(root, path);
    return stat?.isFile() && stat.size >= SMALLEST_HASHED && stat.size <= LARGEST_HASHED;
  };
  // A build may copy the work into its folder. Keys come in small folders, and before there is any work.
  const isFirst = (latest ?? start) === workspace.base;
  const filesOf = (path: RawPath) => {
    if (!path.endsWith("/")) return path;
    const files = isFirst
      ? filesAmong(root, [path])
          .take(MAX_IN_FOLDER + 1)
          .toArray()
      : [];
    return files.length > MAX_IN_FOLDER ? [] : files;
  };
  const hashed = [...before.keys(), ...created].flatMap(filesOf).filter(isSmallFile).slice(0, MAX_HASHED);
  const ids =
    hashed.length > 0 ? await gitScript(place, 'git hash-object -w -- "$@"', ...hashed.map(readable)) : "";
  const blobOf = new Map(ids.split("\n").map((id, index) => [hashed[index], id]));
  const changed = [...before].map(([path, entry]) => [
    path,
    { before: entry, after: blobOf.get(path) ?? "", stamp: stampOf(root, path) },
  ]);
  const blobs = { ...earlier.blobs, ...Object.fromEntries(hashed.map((path) => [blobOf.get(path), path])) };
  const files: SetUpFiles = { at: Date.now(), created, changed: Object.fromEntries(changed), blobs };
  await updateWorkspace(store, workspace, { setUpFiles: JSON.stringify(files) });
  await hideSetUpFiles(store, workspace);
}

export async function hideSetUpFiles(store: DataFolder, workspace: GitWorkspace): Promise<void> {
  const { created } = setUpFilesOf(workspace);
  const input = Buffer.from(created.map(ignoreRule).join(""), "latin1");
  if (created.length > 0)
    await gitScript(inFiles(store, workspace, { input }), 'cat >> "$GIT_DIR/info/exclude"');
  await hideSetUpChanges(store, workspace);
}

export async function hideSetUpChanges(store: DataFolder, workspace: GitWorkspace): Promise<void> {
  const paths = Object.keys(setUpFilesOf(workspace).changed);
  const script =
    "xargs -0 git --literal-pathspecs ls-files -z -- | git update-index --assume-unchanged -z --stdin";
  if (paths.length > 0) await gitScript(inFiles(store, workspace, { input: pathList(paths) }), script);
}

export function ignoreRule(path: string): string {
  return `/${path.replaceAll(/[*?[\\ ]/g, "\\$&").replaceAll("\n", "?")}\n`;
}
