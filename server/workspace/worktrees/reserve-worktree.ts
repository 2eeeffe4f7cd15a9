import { rmSync } from "node:fs";
import { basename, join, relative } from "node:path";
import { Refusal } from "../../errors.ts";
import type { DataFolder } from "../../settings/settings.ts";
import type { Store } from "../../store/store.ts";
import type { Repository } from "../git/find-repository.ts";
import { checkCommit, git } from "../git/git.ts";
import { linkObjects } from "../git/link-objects.ts";
import { mirrorOf, syncMirror } from "../git/mirror.ts";
import { createSnapshotDir, hasSnapshot, keepSnapshots, readCommit, snapshotDirOf } from "../snapshots.ts";
import { claimSpare, freshSpares, untouchedSpares } from "../spares/claim-spare.ts";
import { readInputs } from "../spares/set-up-inputs.ts";
import { dropSpare, listSpares } from "../spares/spares.ts";
import { currentWorkspace, workOf } from "../work/find-work.ts";
import { createBranch, freeBranchName } from "../work/project-branch.ts";
import { readFiles } from "../work/read-files.ts";
import { findWorkspace, type GitWorkspace, inSnapshots, isInGit, NO_COMMIT_YET } from "../workspace.ts";
import type { WorkspaceRequest } from "../workspace-request.ts";
import { defaultBase, fetchFiles, findBase } from "./base.ts";
import { buildOn } from "./build-on.ts";
import { freeFolder } from "./check-out-worktree.ts";
import { noteLeftBehind } from "./left-behind.ts";
import { rememberFirstRefs } from "./refresh-worktree.ts";

/** The project's folder as a workspace that is not stored yet, with an empty repository for its snapshots. */
export async function draftWorkspace(
  store: DataFolder,
  flowRunId: number,
  path: string,
  repository: Repository,
) {
  const { root, gitDir, head, objectFormat } = repository;
  const folders = {
    gitDir,
    mirror: mirrorOf(store.dataDir, gitDir),
    snapshotDir: snapshotDirOf(store.dataDir, flowRunId),
  };
  await syncMirror(store, folders, { force: !repository.branch });
  // What is there is from an attempt that a crash cut short, or from a database that a restore replaced.
  rmSync(folders.snapshotDir, { recursive: true, force: true });
  createSnapshotDir(folders, objectFormat);
  const draft = {
    flowRunId,
    kind: "project",
    stage: "ready",
    path,
    root,
    ...folders,
    firstHead: head,
    branch: null,
  };
  keepSnapshots(draft, head);
  return draft as GitWorkspace;
}

/** Settles a worktree's folder, branch and first files, and records them before anything is checked out. */
export async function reserveWorktree(
  store: Store,
  request: WorkspaceRequest,
  projectPath: string,
  repository: Repository,
) {
  const { flowRunId, project, from, log } = request;
  const hasSpares = !(project.setup && project.setupEveryTime) && listSpares(store, project.path).length > 0;
  // Checking the spares takes longest, so it begins first. If it fails, the worktree is made anew.
  const checking = hasSpares ? untouchedSpares(store, project.path).catch(() => []) : [];
  const draft = await draftWorkspace(store, flowRunId, projectPath, repository);
  const beginning =
    (await continueFrom(store, request, draft, repository)) ??
    (await beginAtBase(store, request, draft, repository));
  keepSnapshots(draft, beginning.start, beginning.base, beginning.firstHead);
  const subfolder = relative(repository.root, projectPath);
  if (
    subfolder &&
    !(await git(
      inSnapshots(store, draft),
      "--literal-pathspecs",
      "ls-tree",
      beginning.start,
      "--",
      subfolder,
    ))
  ) {
    throw new Refusal(
      "invalid",
      `${projectPath} is in no commit of ${repository.root}, so a worktree would lack it. Commit it, or use \`workspace: project\`.`,
    );
  }
  const refs = await syncMirror(store, draft);
  const branch = freeBranchName(refs, flowRunId);
  const commit = beginning.start;
  // Only advice, which no fault in the checkout should turn into a failure.
  const noting = repository.head && noteLeftBehind(store, request).catch(() => {});
  const [inputs, untouched, saved] = await Promise.all([
    hasSpares && commit === beginning.firstHead && readInputs(store, request, repository, refs),
    checking,
    from || !repository.head ? null : createBranch(store, draft, branch, commit),
  ]);
  const spare = inputs
    ? claimSpare(store, freshSpares(untouched, commit, inputs), { commit, branch, refs })
    : undefined;
  // A spare is ready sooner than the advice, which then follows in the log.
  if (!spare) await noting;
  const root = spare?.root ?? freeFolder(store, `${basename(repository.root)}-${flowRunId}`);
  const data = {
    ...draft,
    kind: "worktree",
    stage: "reserved",
    path: join(root, subfolder),
    root,
    branch,
    saved,
    ...beginning,
  };
  if (!spare) return store.db.prisma.workspace.create({ data });
  try {
    rememberFirstRefs(data, refs);
    if (project.setup)
      log({ type: "note", text: `The worktree was set up ahead of time: ${project.setup}\n` });
    return await store.db.prisma.workspace.create({
      data: { ...data, stage: "ready", setUpFiles: spare.setUpFiles },
    });
  } finally {
    // The first step need not wait for this. Upkeep removes a record that is left.
    dropSpare(store, root).catch((err) =>
      store.logger.warn({ err, root }, "Could not remove a spare's record"),
    );
  }
}

async function beginAtBase(
  store: DataFolder,
  { base: named, prerequisites, log }: WorkspaceRequest,
  draft: GitWorkspace,
  repository: Repository,
) {
  const { head, origin } = repository;
  const note = (text: string) => log({ type: "note", text: `${text}\n` });
  const works = (await prerequisites?.()) ?? [];
  // A dependent is meant for the same branch as the work that it builds on.
  const inherited = works[0]?.baseBranch;
  const base = named ?? (inherited && inherited !== repository.branch ? inherited : undefined);
  const found = base
    ? await findBase(store, repository, base)
    : head && (await defaultBase(store, { ...repository, head }, note));
  if (found && found.commit !== head) {
    await fetchFiles(store, draft, found.commit);
    await syncMirror(store, draft, { force: true });
  }
  const own = found ? found.commit : (await readFiles(store, draft)).snapshot;
  const { commit: start, builtOn } =
    works.length > 0 ? await buildOn(store, draft, own, works) : { commit: own, builtOn: null };
  const baseBranch = found ? found.branch : NO_COMMIT_YET;
  return { start, base: start, firstHead: start, baseBranch, origin, builtOn };
}

/** A fork carries on its source's work, while a child's diff shows only its own. */
async function continueFrom(
  store: Store,
  { from }: WorkspaceRequest,
  draft: GitWorkspace,
  repository: Repository,
) {
  const source = from && (await (from.commit ? findWorkspace : currentWorkspace)(store, from.flowRunId));
  if (!from || !source || !isInGit(source)) return undefined;
  const start = checkCommit(from.commit ?? workOf(source).after);
  await linkObjects(join(source.snapshotDir, "objects"), join(draft.snapshotDir, "objects"));
  if (!hasSnapshot(source, start))
    await git(inSnapshots(store, draft), "cat-file", "-e", start).catch(() => {
      const files = `The files that flow run ${from.flowRunId} had then`;
      throw new Refusal(
        "not_found",
        `${files} have expired, or are on another worker. Start the flow again instead.`,
      );
    });
  const base = from.commit && !from.ownChangesOnly ? source.base : start;
  const { baseBranch, origin } =
    source.kind === "worktree" ? source : { ...repository, baseBranch: repository.branch };
  const builtOn = base === source.base ? source.builtOn : null;
  return { start, base, firstHead: (await readCommit(store, draft, base)).head, baseBranch, origin, builtOn };
}
