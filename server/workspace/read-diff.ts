import type { Store } from "../store/store.ts";
import { type ChangedFile, changedFiles, diffTree, totalOf } from "./changes.ts";
import { runGit } from "./git.ts";
import { type FilePatch, parsePatch } from "./parse-patch.ts";
import { lastState } from "./snapshot.ts";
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

const MAX_FILES = 1000;

/** The changes between two snapshots, by default all of the flow run's. Null outside git. */
export async function readDiff(
  store: Store,
  flowRunId: number,
  range: { before?: string; after?: string } = {},
): Promise<Diff | null> {
  const workspace = await findWorkspace(store, flowRunId);
  if (!isInGit(workspace)) return null;
  const before = range.before ?? workspace.base;
  const after = range.after ?? (await currentState(store, workspace));
  const changed = await changedFiles(store, workspace.gitDir, before, after);
  const command = ["git", ...diffTree, "--patch", "--unified=3", before, after];
  const place = { store, cwd: workspace.gitDir, config: { "diff.suppressBlankEmpty": "false" } };
  const patches = changed.length > 0 ? await runGit(place, command, parsePatch) : [];
  const files = changed
    .slice(0, MAX_FILES)
    .map((file, index) => ({ ...file, hunks: [], lines_cut: 0, ...patches[index] }));
  return { ...totalOf(changed, before, after), files, files_cut: changed.length - files.length };
}

/** What happens in the project's own folder after a flow run has ended is no work of that flow run. */
async function currentState(store: Store, workspace: GitWorkspace): Promise<string> {
  const ended = await store.db.prisma.flowRun.count({ where: { id: workspace.flowRunId, lane: "ended" } });
  if (ended && workspace.kind === "project") return workspace.latest ?? workspace.start;
  return lastState(store, workspace);
}
