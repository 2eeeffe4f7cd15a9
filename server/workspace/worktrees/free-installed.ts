import type { Store } from "../../store/store.ts";
import { gitScript } from "../git/git.ts";
import { pathList, type Status, statOf } from "../git/status.ts";
import { inTurn } from "../in-turn.ts";
import { withWorkspace } from "../work/find-work.ts";
import { ignoredOutput } from "../work/ignored-files.ts";
import { inFiles, isPresent, isWorktree, updateWorkspace } from "../workspace.ts";
import { setUpFilesOf } from "./set-up-files.ts";

/** `git clean` leaves tracked files and other repositories alone. */
const remove = `xargs -0 git --literal-pathspecs clean --quiet --force -d -x --`;

/**
 * Removes the folders that the set-up command made in a worktree whose flow run has ended, except those in which a
 * step has left output. If the worktree is needed again, its set-up runs again.
 */
export function freeInstalled(store: Store, flowRunId: number, closing?: AbortSignal): Promise<void> {
  // One at a time, which leaves the disk to flow runs that are at work. Upkeep does what a shutdown skips.
  return inTurn(`free ${store.dataDir}`, async () => (closing?.aborted ? undefined : free(store, flowRunId)));
}

async function free(store: Store, flowRunId: number): Promise<void> {
  await withWorkspace(store, flowRunId, async (worktree) => {
    const files = setUpFilesOf(worktree);
    const { stage, root, saveProblem } = worktree;
    if (!isWorktree(worktree) || stage !== "saved" || saveProblem || !isPresent(worktree)) return;
    const folders = files.created.filter(
      (path) =>
        path.endsWith("/") &&
        statOf(root, path) &&
        !statOf(root, `${path}.git`) &&
        ignoredOutput(worktree, { ignored: [path] } as Status).length === 0,
    );
    if (folders.length === 0) return;
    await updateWorkspace(store, worktree, { setUpFiles: JSON.stringify({ ...files, freed: true }) });
    await gitScript(inFiles(store, worktree, { input: pathList(folders) }), remove);
  });
}
