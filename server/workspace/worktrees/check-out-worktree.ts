import { appendFileSync, existsSync, mkdirSync, readdirSync, realpathSync, rmSync } from "node:fs";
import { basename, join, relative } from "node:path";
import type { DataFolder } from "../../settings/settings.ts";
import type { Store } from "../../store/store.ts";
import { createRepository } from "../git/create-repository.ts";
import type { Repository } from "../git/find-repository.ts";
import { git, gitScript } from "../git/git.ts";
import { statusOf } from "../git/known-status.ts";
import { syncMirror } from "../git/mirror.ts";
import { copyIfPresent } from "../git/small-files.ts";
import { bringCommit, readCommit } from "../snapshots.ts";
import { openedMark } from "../step-files.ts";
import { markComplete } from "../work/unseen-work.ts";
import { inFiles, updateWorkspace, type Worktree } from "../workspace.ts";
import { rememberRefs } from "./refresh-worktree.ts";
import { removeFolder } from "./remove-worktree.ts";
import { ignoreRule } from "./set-up-files.ts";

export function freeFolder(store: DataFolder, name: string): string {
  const parent = join(realpathSync(store.dataDir), "worktrees");
  mkdirSync(parent, { recursive: true });
  let folder = join(parent, name);
  for (let count = 2; existsSync(folder); count++) folder = join(parent, `${name}-${count}`);
  mkdirSync(folder);
  return folder;
}

/** Work that was uncommitted in the snapshot stays so. An ignored file in it stays known to git. */
const checkOutSnapshot = `${bringCommit}
bring $1
git read-tree --reset -u $1
git ls-files -z --cached --ignored --exclude-standard > "$GIT_DIR/ignored"
git read-tree --reset HEAD
git update-index --add --remove -z --stdin < "$GIT_DIR/ignored"
rm "$GIT_DIR/ignored"`;

/** Makes the worktree's repository and files: those that it starts with, or its last ones if it is being made again. */
export async function checkOutWorktree(
  store: Store,
  worktree: Worktree,
  project: Repository,
  signal: AbortSignal,
) {
  const { root, work, start, path } = worktree;
  if (work && existsSync(root) && readdirSync(root).length > 0) {
    // What is left of the old one may hold files that nothing else has.
    const fresh = freeFolder(store, basename(root));
    await updateWorkspace(store, worktree, { root: fresh, path: join(fresh, relative(root, path)) });
  } else await removeFolder(root);

  const files = work ?? start;
  const head = files === worktree.firstHead ? files : (await readCommit(store, worktree, files)).head;
  const refs = await syncMirror(store, worktree);
  const gitDir = join(worktree.root, ".git");
  rmSync(openedMark(worktree), { force: true });
  const { hookFiles } = await createRepository(store, gitDir, project, { ...worktree, head, refs });
  for (const file of hookFiles) copyIfPresent(join(project.root, file), join(worktree.root, file));
  appendFileSync(join(gitDir, "info/exclude"), hookFiles.map(ignoreRule).join(""));
  rememberRefs(worktree, refs);

  const place = inFiles(store, worktree, { signal, config: { "checkout.workers": "0" } });
  const hasOwnObjects = readdirSync(join(worktree.snapshotDir, "objects")).length > 1;
  if (hasOwnObjects || files !== head) await gitScript(place, checkOutSnapshot, files);
  else {
    await git(place, "read-tree", "--reset", "-u", files);
    const clean = { head, branch: worktree.branch, changes: [], unmerged: [], untracked: [], ignored: [] };
    if (hookFiles.length === 0) await statusOf(worktree.root, async () => markComplete(clean));
  }
  await updateWorkspace(store, worktree, { stage: "checked_out", latest: work, setUpFiles: null });
}
