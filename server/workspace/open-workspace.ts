import { existsSync, realpathSync } from "node:fs";
import { Refusal } from "../errors.ts";
import type { DataFolder } from "../settings/settings.ts";
import type { Store } from "../store/store.ts";
import { adoptWorkspace } from "./adopt-workspaces.ts";
import { findRepository, type Repository } from "./git/find-repository.ts";
import { inTurn } from "./in-turn.ts";
import { inheritWorkspace } from "./inherit-workspace.ts";
import { type StepFiles, stepFiles } from "./step-files.ts";
import { findWork, withWorkspace } from "./work/find-work.ts";
import { readFiles } from "./work/read-files.ts";
import {
  checkPresent,
  findWorkspace,
  isInGit,
  isWorktree,
  updateWorkspace,
  type Workspace,
} from "./workspace.ts";
import type { WorkspaceRequest } from "./workspace-request.ts";
import { checkOutWorktree } from "./worktrees/check-out-worktree.ts";
import { moveWorktree } from "./worktrees/move-worktree.ts";
import { draftWorkspace, reserveWorktree } from "./worktrees/reserve-worktree.ts";
import { setUp, setUpOutsideGit } from "./worktrees/set-up.ts";
import { setUpFilesOf } from "./worktrees/set-up-files.ts";

export type OpenWorkspace = {
  path: string;
  kind: "worktree" | "project";
  branch: string | null;
  files: StepFiles;
};

/** Returns the flow run's workspace, making it first if need be. Each stage can be taken up again after a crash. */
export function openWorkspace(store: Store, request: WorkspaceRequest): Promise<OpenWorkspace> {
  const { flowRunId, earlier, signal } = request;
  return inTurn(`open ${store.dataDir} ${flowRunId}`, async () => {
    const stored =
      (await findWorkspace(store, flowRunId)) ??
      (earlier && (await inheritWorkspace(store, flowRunId, earlier)));
    // Its project may have been out of reach when the server started.
    if (stored) await adoptWorkspace(store, stored);
    const found = stored ? { workspace: stored, repository: null } : await createWorkspace(store, request);
    const { workspace } = found;
    if (isWorktree(workspace) && ["reserved", "removed"].includes(workspace.stage)) {
      if (!existsSync(workspace.snapshotDir) || !existsSync(workspace.mirror))
        await moveWorktree(store, workspace);
      await checkOutWorktree(
        store,
        workspace,
        found.repository ?? (await repositoryOf(store, request)),
        signal,
      );
    }
    await checkPresent(store, workspace);
    if (workspace.stage === "saved") await reopen(store, workspace);
    if (workspace.stage === "checked_out" && isInGit(workspace) && !request.skipSetUp) {
      const run = setUp.bind(null, store, request, workspace);
      await (request.project.setup && request.aroundSetUp ? request.aroundSetUp(run) : run());
      await updateWorkspace(store, flowRunId, { stage: "ready" });
    }
    if (!stored && !isInGit(workspace) && request.project.setup)
      request.log({ type: "note", text: `${setUpOutsideGit(workspace.path)}\n` });
    if (!stored && isWorktree(workspace) && !request.skipSetUp) request.onReady?.();
    const { path, kind, branch } = workspace;
    return {
      path,
      kind: kind === "worktree" ? kind : "project",
      branch,
      files: stepFiles(workspace, request.project.path),
    };
  });
}

/** For a flow run that goes on after its end. If its installed folders were freed, the set-up must run again. */
function reopen(store: Store, workspace: Workspace) {
  return withWorkspace(store, workspace.flowRunId, async (now) => {
    const { freed } = setUpFilesOf(now);
    // What a person has changed since the end must not be taken for the set-up's.
    if (freed) await findWork(store, now);
    await updateWorkspace(store, now, { stage: freed ? "checked_out" : "ready" });
    Object.assign(workspace, now);
  });
}

async function repositoryOf(store: DataFolder, { project }: WorkspaceRequest): Promise<Repository> {
  const repository =
    existsSync(project.path) && (await findRepository(store, realpathSync.native(project.path)));
  if (repository) return repository;
  throw new Refusal(
    "not_found",
    `The project's folder ${project.path} is missing, or is no longer in a git repository.`,
  );
}

async function createWorkspace(
  store: Store,
  request: WorkspaceRequest,
): Promise<{ workspace: Workspace; repository: Repository | null }> {
  const { flowRunId, project, mode } = request;
  if (!existsSync(project.path)) {
    throw new Refusal("not_found", `The project's folder ${project.path} does not exist.`);
  }
  const path = realpathSync.native(project.path);
  const repository = await findRepository(store, path).catch((error) => {
    // Work in the folder itself needs no git; it only goes without a diff.
    if (mode !== "project") throw error;
    return null;
  });
  if (repository && mode !== "project")
    return { workspace: await reserveWorktree(store, request, path, repository), repository };
  if (mode === "worktree") {
    throw new Refusal(
      "invalid",
      `This flow asks for a worktree, but ${path} is not in a git repository. Run \`git init\` there, or use \`workspace: project\`.`,
    );
  }
  const { workspace: table } = store.db.prisma;
  if (!repository)
    return {
      workspace: await table.create({ data: { flowRunId, kind: "project", stage: "ready", path } }),
      repository,
    };
  const draft = await draftWorkspace(store, flowRunId, path, repository);
  const { snapshot } = await readFiles(store, draft);
  return {
    workspace: await table.create({ data: { ...draft, base: snapshot, start: snapshot } }),
    repository,
  };
}
