import type { Actor } from "../engine/events.ts";
import { hasEnded } from "../engine/state.ts";
import { titleOf } from "../engine/title.ts";
import { Refusal } from "../errors.ts";
import { followUpKey, followUpsOf } from "../flow-runs/follow-ups.ts";
import { saveFlowRun } from "../flow-runs/save-flow-run.ts";
import { beginOnce, inheritedFrom, projectToContinueIn, runnableFlow } from "../flow-runs/start-flow-run.ts";
import { workspaceIdOf } from "../flow-runs/workspaces.ts";
import { checkArguments } from "../flows/arguments.ts";
import { forgeOf } from "../pull-requests/workspace-forge.ts";
import type { Core } from "../store/core.ts";
import type { FlowRun } from "../store/flow-run.ts";
import { findWorkspace, hasUnmergedWork } from "../workspace/workspace.ts";

/** Starts `land` as the follow-up of a flow run that has ended, on the same branch, pull request and session. */
export async function startLanding(
  core: Core,
  id: number,
  { merge, check }: { merge: boolean; check?: string },
  actor: Actor,
): Promise<FlowRun> {
  const ended = await core.flowRuns.head(id);
  const { state } = ended;
  const refuse = (why: string) => new Refusal("action_not_available", `Flow run ${id} ${why}`);
  const refuseSecond = async () =>
    refuse(`continues as flow run ${(await followUpsOf(core, [id])).get(id)}, which has its work.`);
  if (!hasEnded(state)) throw refuse("has not ended yet.");
  if (ended.origin.type !== "start") throw refuse("is a part of another flow run. Land that one.");
  if ((await followUpsOf(core, [id])).size > 0) throw await refuseSecond();
  const workspaceId = await workspaceIdOf(core, ended);
  // The save that follows a stop may not have finished.
  if (state.status !== "done") await saveFlowRun(core, workspaceId);
  const workspace = await findWorkspace(core, workspaceId);
  if (!workspace || !hasUnmergedWork(workspace)) throw refuse("has no unmerged work.");
  if (!merge && !(await forgeOf(core, workspace)))
    throw refuse("is in a repository with no forge. Add one in the settings, or merge the work.");

  const runnable = runnableFlow(core, await projectToContinueIn(core, ended), "land");
  const command = check ?? state.args.check;
  const args = checkArguments(runnable.flow, {
    ...(typeof command === "string" && { check: command }),
    ...(!merge && { merge }),
  });
  const follows = { earlier: [...(state.follows?.earlier ?? []), id] };
  const input = { args, follows, ...inheritedFrom(ended), title: titleOf(ended) };
  const started = await beginOnce(
    core,
    { projectId: ended.projectId, runnable, input, key: followUpKey(id) },
    actor,
  );
  if (started) return started;
  throw await refuseSecond();
}
