import { existsSync } from "node:fs";
import PQueue from "p-queue";
import { Refusal } from "../errors.ts";
import type { Store } from "../store/store.ts";
import { type ChangedFile, changedFiles, diffTree, totalOf } from "./changes.ts";
import { runGit } from "./git/git.ts";
import { type FilePatch, parsePatch } from "./parse-patch.ts";
import { checkSnapshot } from "./snapshots.ts";
import { currentWorkspace, workOf } from "./work/find-work.ts";
import { findWorkspace, type GitWorkspace, isInGit } from "./workspace.ts";

export type Diff = {
  before: string;
  after: string;
  /** The totals count everything, shown or not. */
  added: number;
  removed: number;
  files: (ChangedFile & FilePatch)[];
  /** How many more files changed than are listed. */
  files_cut: number;
};

type Range = {
  before?: string;
  after?: string;
  /** The flow run has ended. What happens in the folder after that is no work of it. */
  ended?: boolean;
};

const MAX_FILES = 1000;

/** A large diff takes git and the server tens of megabytes each. */
const readers = new PQueue({ concurrency: 2 });
const waiting = new Map<string, Promise<Diff | null>>();

/** The changes between two of the flow run's snapshots, by default all of its work. Null outside git. */
export function readDiff(store: Store, flowRunId: number, range: Range = {}): Promise<Diff | null> {
  // Equal requests share one reading, but only until it starts: the files may change after that.
  const key = JSON.stringify([store.dataDir, flowRunId, range.before, range.after]);
  const reading =
    waiting.get(key) ??
    readers.add(async () => {
      await Promise.resolve();
      waiting.delete(key);
      return readNow(store, flowRunId, range);
    });
  waiting.set(key, reading);
  return reading;
}

async function readNow(store: Store, flowRunId: number, range: Range): Promise<Diff | null> {
  const workspace = await (range.after || range.ended ? findWorkspace : currentWorkspace)(store, flowRunId);
  if (!isInGit(workspace)) return null;
  const { cwd, before, after } = locateRange(workspace, range);
  const changed = await changedFiles(store, cwd, before, after);
  const command = ["git", ...diffTree, "--patch", "--unified=3", before, after];
  const place = { store, cwd, config: { "diff.suppressBlankEmpty": "false" } };
  const patches = changed.length > 0 ? await runGit(place, command, parsePatch) : [];
  const files = changed
    .slice(0, MAX_FILES)
    .map((file, index) => ({ ...file, hunks: [], lines_cut: 0, ...patches[index] }));
  return { ...totalOf(changed, before, after), files, files_cut: changed.length - files.length };
}

/** How much of the work there is, as it was last found. Null once nothing can show it. */
export async function readWorkTotals(store: Store, flowRunId: number) {
  const workspace = await findWorkspace(store, flowRunId);
  if (!isInGit(workspace) || !(workspace.saved || existsSync(workspace.snapshotDir))) return null;
  const { cwd, before, after } = locateRange(workspace, {});
  return totalOf(await changedFiles(store, cwd, before, after), before, after);
}

/** Once the snapshots have expired, the project's repository still has the saved work. */
function locateRange(workspace: GitWorkspace, range: Range) {
  const { snapshotDir, gitDir, saved, flowRunId } = workspace;
  const work = workOf(workspace);
  const [before, after] = [range.before, range.after].map(
    (commit) => commit && checkSnapshot(workspace, commit),
  );
  if (existsSync(snapshotDir))
    return { cwd: snapshotDir, before: before || work.before, after: after || work.after };
  if (saved) return { cwd: gitDir, before: work.before, after: saved };
  throw new Refusal("not_found", `The snapshots of flow run ${flowRunId} have expired.`);
}
