import { Refusal } from "../errors.ts";
import { boundaryOf } from "../processes/boundary.ts";
import { projectLimits, projectRegistries } from "../projects/project-access.ts";
import { projectOf } from "../projects/projects.ts";
import { listRules } from "../projects/rules.ts";
import { readSecrets } from "../secrets/read-secrets.ts";
import type { Core } from "../store/core.ts";
import type { FlowRunHead } from "../store/flow-run.ts";
import { openWorkspace } from "../workspace/open-workspace.ts";
import { stepFiles } from "../workspace/step-files.ts";
import { isPresent } from "../workspace/workspace.ts";
import type { WorkspaceRequest } from "../workspace/workspace-request.ts";
import { setUpFilesOf } from "../workspace/worktrees/set-up-files.ts";
import { storedWorkspaceOf } from "./workspaces.ts";

/** For a process that a person starts in a flow run's workspace. */
export async function visitWorkspace(core: Core, head: FlowRunHead) {
  if (head.state.terminal)
    throw new Refusal(
      "action_not_available",
      `Flow run ${head.id} is a session in a terminal, so it has no workspace here.`,
    );
  const workspace = await storedWorkspaceOf(core, head);
  if (!workspace || workspace.stage === "reserved")
    throw new Refusal("conflict", `Flow run ${head.id} has no workspace yet.`);
  if (!isPresent(workspace))
    throw new Refusal(
      "not_found",
      `The workspace of flow run ${head.id} has been cleaned up, or is on another worker's machine.`,
    );
  const project = await projectOf(core, head);
  const rules = (await listRules(core, project)).filter(({ kind }) => kind === "host");
  const granted = await projectLimits(core, project);
  const limits = (installs: boolean) => [
    ...granted,
    workspace.kind === "worktree" ? projectRegistries(project.path, installs) : {},
    { installs, hosts: [...rules.map(({ value }) => value), ...(head.state.hosts?.allowed ?? [])] },
  ];
  return {
    project,
    workspace,
    /** The same as for the flow run's steps. */
    boundary: () => boundaryOf(core, ...limits(false), stepFiles(workspace, project.path)),
    /** Runs the set-up command again, if what it installed was freed when the flow run ended. */
    async reinstall(watcher: Pick<WorkspaceRequest, "signal" | "log">): Promise<void> {
      if (!setUpFilesOf(workspace).freed) return;
      await openWorkspace(core, {
        ...watcher,
        project,
        flowRunId: workspace.flowRunId,
        mode: "worktree",
        secrets: () => readSecrets(core, project.id),
        limits: async () => limits(true),
      });
    },
  };
}

export type Visit = Awaited<ReturnType<typeof visitWorkspace>>;
