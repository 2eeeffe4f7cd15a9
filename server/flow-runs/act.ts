import type { ActionInput, Actor, Claim } from "../engine/events.ts";
import { hasEnded } from "../engine/state.ts";
import { Refusal } from "../errors.ts";
import type { FlowRun } from "../store/flow-run.ts";
import type { Core } from "./core.ts";

export type Deed = ActionInput | Claim | { type: "take"; run_id: number };

/** Every channel acts on a wait through here. It resolves once the action is on disk. */
export async function act(core: Core, id: number, deed: Deed, actor: Actor): Promise<FlowRun> {
  const { flowRun, effects } = await core.flowRuns.dispatch(id, deed, actor);
  if (hasEnded(flowRun.state)) {
    for (const effect of effects) if (effect.type === "cancel") await stopChildren(core, effect.runId, actor);
  }
  return flowRun;
}

/** Stops the children that a run started, and theirs. */
export async function stopChildren(core: Core, parentRunId: number, actor: Actor): Promise<void> {
  const open = await core.db.prisma.flowRun.findMany({
    where: { parentRunId, status: { in: ["running", "waiting"] } },
    select: { id: true },
  });
  await Promise.all(open.map(({ id }) => stopIfOpen(core, id, actor)));
}

export async function stopIfOpen(core: Core, id: number, actor: Actor): Promise<void> {
  await act(core, id, { type: "stop" }, actor).catch((error) => {
    const endedMeanwhile = error instanceof Refusal && error.code === "action_not_available";
    if (!endedMeanwhile) throw error;
  });
}
