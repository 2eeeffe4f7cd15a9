import {
  cpSync,
  existsSync,
  globSync,
  lstatSync,
  readdirSync,
  realpathSync,
  renameSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import { isWithin } from "../processes/paths.ts";
import type { DataFolder } from "../settings/settings.ts";
import type { Store } from "../store/store.ts";
import { createRepository } from "./git/create-repository.ts";
import { findRepository } from "./git/find-repository.ts";
import { git, gitScript, objectFormatOf } from "./git/git.ts";
import { mirrorOf, type ProjectRefs, syncMirror } from "./git/mirror.ts";
import { readIfPresent, writeInto } from "./git/small-files.ts";
import { createSnapshotDir, keepSnapshots, readCommit, snapshotDirOf } from "./snapshots.ts";
import { findWork } from "./work/find-work.ts";
import {
  type GitWorkspace,
  inFiles,
  inProject,
  isPresent,
  isWorktree,
  updateWorkspace,
  type Workspace,
  type Worktree,
} from "./workspace.ts";
import { rememberRefs } from "./worktrees/refresh-worktree.ts";
import { hideSetUpFiles, type SetUpFiles } from "./worktrees/set-up-files.ts";

// The first release used linked worktrees of the project's repository, and kept snapshots under its refs.

const OLD_REFS = "refs/needs-you/snapshots";

/** In the old worktree's git folder: an index of the files that the set-up command made. */
const OLD_SET_UP = "needs-you-set-up";

/** Prints those of the commits in its input that exist, and packs them into the folder `$1`. */
const takeSnapshots = `
found=$(git cat-file --batch-check='%(objecttype) %(objectname)' | sed -n 's/^commit //p')
mkdir -p "$1"
printf '%s\\n' $found ^$2 | git pack-objects --quiet --revs --missing=allow-any "$1/pack" >/dev/null
echo $found`;

/**
 * Gives a workspace of the first release its snapshots and its own repository, in place. The row changes last, and
 * each part can be done again after a crash.
 */
export async function migrateWorkspace(store: Store, old: Workspace, snapshots: string[]): Promise<void> {
  const { flowRunId, gitDir, branch, base, start, latest } = old as GitWorkspace;
  const folders = {
    mirror: mirrorOf(store.dataDir, gitDir),
    snapshotDir: snapshotDirOf(store.dataDir, flowRunId),
  };
  const workspace = { ...old, ...folders } as GitWorkspace;
  const refs = await syncMirror(store, workspace, { force: true });
  createSnapshotDir(workspace, objectFormatOf(base));
  const { head: firstHead } = await readCommit(store, workspace, base);
  const saved = refs.get(`refs/heads/${branch}`)?.commit ?? null;
  const input = [...new Set([...snapshots, base, start, latest ?? start, saved ?? start])].join("\n");
  const project = inProject(store, workspace);
  const kept = (
    await gitScript(
      { ...project, input },
      takeSnapshots,
      join(folders.snapshotDir, "objects/pack"),
      firstHead,
    )
  ).split(" ");
  keepSnapshots(workspace, firstHead, ...kept);

  const isOpen = isWorktree(workspace) && old.stage === "ready" && existsSync(workspace.path);
  const columns = {
    ...folders,
    firstHead,
    saved,
    savedWork: isOpen ? saved : latest,
    work: isOpen ? saved : latest,
  };
  Object.assign(workspace, columns);
  if (isWorktree(workspace) && old.stage !== "removed") await unlinkWorktree(store, workspace, refs);
  await updateWorkspace(store, old, { ...columns, setUpFiles: workspace.setUpFiles });
  await git(
    { ...project, input: kept.map((commit) => `delete ${OLD_REFS}/${commit}\n`).join("") },
    "update-ref",
    "--stdin",
  );
  if (isOpen && isPresent(workspace)) await findWork(store, workspace);
}

async function unlinkWorktree(store: DataFolder, worktree: Worktree, refs: ProjectRefs): Promise<void> {
  const { root, gitDir, snapshotDir, firstHead, saved, branch, stage } = worktree;
  const dotGit = join(root, ".git");
  const admin = globSync("worktrees/*", { cwd: gitDir })
    .map((name) => join(gitDir, name))
    .find((folder) => resolve(folder, readIfPresent(join(folder, "gitdir")).trim()) === dotGit);
  const isLinked = !lstatSync(dotGit, { throwIfNoEntry: false })?.isDirectory();
  if (admin && isLinked && existsSync(root) && stage !== "reserved") {
    const checkout =
      (await findRepository(store, dirname(gitDir)).catch(() => null))?.gitDir === gitDir
        ? dirname(gitDir)
        : gitDir;
    const draft = join(snapshotDir, "draft");
    rmSync(draft, { recursive: true, force: true });
    const objectFormat = objectFormatOf(firstHead);
    const project = { root: checkout, gitDir, checkoutGitDir: admin, objectFormat };
    await createRepository(store, draft, project, { ...worktree, head: saved ?? firstHead, refs });
    takeStashes(gitDir, draft, branch);
    // What git keeps for one worktree: HEAD, the index, an unfinished merge or rebase, and submodules.
    for (const name of readdirSync(admin).filter(
      (each) => !/^(commondir|gitdir|locked|config.*|hooks|objects)$/.test(each),
    ))
      cpSync(join(admin, name), join(draft, name), {
        recursive: true,
        preserveTimestamps: true,
        filter: (path) => !lstatSync(path).isSymbolicLink(),
      });
    rmSync(dotGit, { force: true });
    renameSync(draft, dotGit);
  }
  if (existsSync(join(dotGit, "objects"))) {
    if (admin) await relinkSubmodules(store, worktree, admin);
    await takeSetUpFiles(store, worktree);
    rememberRefs(worktree, refs);
  }
  if (admin) rmSync(admin, { recursive: true, force: true });
}

/** The stash was shared, and each entry names the branch that it was made on. The project keeps its copy. */
function takeStashes(gitDir: string, draft: string, branch: string): void {
  const lines = readIfPresent(join(gitDir, "logs/refs/stash")).split("\n");
  const own = lines.filter((line) =>
    ["On", "WIP on"].some((words) => line.includes(`\t${words} ${branch}: `)),
  );
  const newest = own.at(-1)?.split(" ")[1];
  if (newest) writeInto(draft, { "logs/refs/stash": `${own.join("\n")}\n`, "refs/stash": `${newest}\n` });
}

/** A submodule's folder and its git folder name each other by relative paths. */
async function relinkSubmodules(store: DataFolder, worktree: Worktree, admin: string): Promise<void> {
  const { root } = worktree;
  for (const file of globSync("modules/**/config", { cwd: admin })) {
    const moved = join(root, ".git", dirname(file));
    const named = /^\s*worktree = "?(.*?)"?$/m.exec(readIfPresent(join(admin, file)))?.[1];
    const folder = named && resolve(admin, dirname(file), named);
    if (!folder || !existsSync(folder) || !isWithin(realpathSync(folder), root)) continue;
    rmSync(join(folder, ".git"), { force: true });
    writeFileSync(join(folder, ".git"), `gitdir: ${relative(folder, moved)}\n`);
    await git(
      inFiles(store, worktree),
      "config",
      "--file",
      join(moved, "config"),
      "core.worktree",
      relative(moved, folder),
    );
  }
}

/** Those that a step has changed or committed were part of the diff, and stay so. */
async function takeSetUpFiles(store: DataFolder, worktree: Worktree): Promise<void> {
  if (!existsSync(join(worktree.root, ".git", OLD_SET_UP))) return;
  const list = async (...args: string[]) => {
    const place = inFiles(store, worktree, {
      env: { GIT_INDEX_FILE: join(worktree.root, ".git", OLD_SET_UP) },
    });
    return Buffer.from(await git(place, ...args))
      .toString("latin1")
      .split("\0")
      .filter(Boolean);
  };
  const changed = new Set(await list("diff", "--name-only", "-z"));
  const uncommitted = await list("diff-index", "--cached", "--name-only", "--diff-filter=A", "-z", "HEAD");
  const files: SetUpFiles = {
    at: 0,
    created: uncommitted.filter((path) => !changed.has(path)),
    changed: {},
    blobs: {},
  };
  worktree.setUpFiles = JSON.stringify(files);
  await hideSetUpFiles(store, worktree);
}
