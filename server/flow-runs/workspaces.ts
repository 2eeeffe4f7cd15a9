import { hasEnded } from "../engine/state.ts";
import { readSecrets } from "../secrets/read-secrets.ts";
import type { Core } from "../store/core.ts";
import type { FlowRunHead } from "../store/flow-run.ts";
import { type OpenWorkspace, openWorkspace } from "../workspace/open-workspace.ts";
import { findWorkspace } from "../workspace/workspace.ts";
import type { WorkspaceRequest } from "../workspace/workspace-request.ts";
import { prerequisiteWork } from "./backlog/prerequisite-work.ts";
import { wholeWorkOf } from "./follow-ups.ts";

/** `flowRunId` is the flow run that the workspace belongs to: this one, or one above it. */
export type Workspace = OpenWorkspace & { flowRunId: number };

type Request = Pick<
  WorkspaceRequest,
  "project" | "limits" | "signal" | "log" | "skipSetUp" | "aroundSetUp" | "onReady"
>;

/**
 * A child works in its parent's workspace, unless it may write beside its siblings and can have a worktree, or its
 * file asks for a worktree and the parent has none.
 */
export async function workspaceFor(core: Core, flowRun: FlowRunHead, request: Request): Promise<Workspace> {
  const { id, parentId, flow, state } = flowRun;
  const above =
    parentId === null ? undefined : await workspaceFor(core, await core.flowRuns.head(parentId), request);
  if (above && !(above.kind === "project" ? flow.workspace === "worktree" : flowRun.isolated)) return above;
  const earlier = state.follows?.earlier;
  const secrets = () => readSecrets(core, flowRun.projectId);
  const fork = state.forkedFrom && {
    ...state.forkedFrom,
    flowRunId: await workspaceIdOf(core, await core.flowRuns.head(state.forkedFrom.flowRunId)),
    ownChangesOnly: parentId !== null,
  };
  const [mode, from] =
    above?.kind === "worktree"
      ? (["worktree", { flowRunId: above.flowRunId }] as const)
      : [flow.workspace, fork];
  return {
    ...(await openWorkspace(core, {
      ...request,
      secrets,
      flowRunId: id,
      mode,
      from,
      earlier,
      base: state.base,
      prerequisites: () => prerequisiteWork(core, flowRun),
    })),
    flowRunId: id,
  };
}

/** Whether a flow run's workspace has been made and set up, without opening one. */
export async function isWorkspaceReady(core: Core, flowRun: FlowRunHead): Promise<boolean> {
  const mayHaveOwn = flowRun.isolated || flowRun.flow.workspace === "worktree";
  const flowRunId = mayHaveOwn ? flowRun.id : await workspaceIdOf(core, flowRun);
  return (await core.db.prisma.workspace.count({ where: { flowRunId, stage: "ready" } })) > 0;
}

/** The row of the workspace that a flow run works in, without opening one. */
export async function storedWorkspaceOf(core: Core, head: FlowRunHead) {
  return findWorkspace(core, await workspaceIdOf(core, head));
}

/** The id that a flow run's workspace is stored under, without opening one. */
export async function workspaceIdOf(core: Core, head: FlowRunHead): Promise<number> {
  const { id, ancestors } = head;
  const ids = ancestors.length > 0 ? [...ancestors, id] : await wholeWorkOf(core, head);
  if (ids.length === 1) return id;
  const nearest = await core.db.prisma.workspace.findFirst({
    where: { flowRunId: { in: ids } },
    orderBy: { flowRunId: "desc" },
    select: { flowRunId: true },
  });
  if (nearest || head.parentId === null || !hasEnded(head.state)) return nearest?.flowRunId ?? id;
  // A follow-up of the flow run above may have it now.
  return workspaceIdOf(core, await core.flowRuns.head(head.parentId));
}
