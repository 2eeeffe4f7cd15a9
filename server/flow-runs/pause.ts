import { setTimeout as sleep } from "node:timers/promises";
import { type Actor, system } from "../engine/events.ts";
import { isPaused, type Progress } from "../engine/state.ts";
import { runsOnce } from "../engine/steps.ts";
import { stepOf } from "../flows/find-step.ts";
import type { Core } from "../store/core.ts";
import type { FlowRun, FlowRunHead } from "../store/flow-run.ts";
import { keepSnapshots } from "../workspace/snapshots.ts";
import { snapshot } from "../workspace/work/find-work.ts";
import { findWorkspace, isInGit } from "../workspace/workspace.ts";
import { workspaceIdOf } from "./workspaces.ts";

const TIMEOUT_MS = 10_000;
const LOOK_AGAIN_MS = 50;

/** Paused, with nothing of its own left to finish, but its files have not been recorded yet. */
export function isSettling({ flow, state }: Pick<FlowRunHead, "flow"> & { state: Progress }): boolean {
  const { wait, run } = state;
  const finishing = run?.role === "step" && run.phase === "running" && runsOnce(stepOf(flow, run.step));
  return wait?.cause === "paused" && wait.snapshot === undefined && !finishing;
}

/** Resolves once the agent has stopped, so that whatever changes in the files from then on is the person's. */
export async function pauseFlowRun(core: Core, id: number, actor: Actor): Promise<FlowRun> {
  await core.flowRuns.dispatch(id, { type: "pause" }, actor);
  const deadline = Date.now() + TIMEOUT_MS;
  while (isSettling(await core.flowRuns.head(id)) && Date.now() < deadline) await sleep(LOOK_AGAIN_MS);
  return core.flowRuns.read(id);
}

/** Records the files of a paused flow run whose processes have ended. */
export async function settlePause(core: Core, head: FlowRunHead): Promise<void> {
  const { wait } = head.state;
  if (!wait || !isSettling(head)) return;
  const workspaceId = await workspaceIdOf(core, head);
  const workspace = await findWorkspace(core, workspaceId);
  const isThere = isInGit(workspace) && workspace.stage === "ready";
  const files = isThere ? await snapshot(core, workspaceId).catch(() => null) : null;
  if (isThere) keepSnapshots(workspace, files);
  await core.flowRuns.dispatch(
    head.id,
    { type: "pause_settled", pause_id: wait.id, snapshot: files },
    system,
  );
}

/** Children stand still for as long as their parent is paused. Only the parent has a card. */
export async function passPauseDown(core: Core, { state }: FlowRunHead, parentRunId: number): Promise<void> {
  const paused = isPaused(state);
  const open = await core.flowRuns.heads({ where: { parentRunId, status: { in: ["running", "waiting"] } } });
  const others = open.filter((child) => Boolean(child.state.pausedAbove) !== paused);
  await Promise.all(
    others.map(({ id }) => core.flowRuns.dispatch(id, { type: "parent_paused", paused }, system)),
  );
}
