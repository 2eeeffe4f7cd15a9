import { getMember } from "../auth/members.ts";
import type { Role } from "../auth/roles.ts";
import type { ActionInput, Actor, Claim, Take } from "../engine/events.ts";
import { hasEnded } from "../engine/state.ts";
import { Refusal } from "../errors.ts";
import { maskOf } from "../secrets/mask-typed.ts";
import type { Core } from "../store/core.ts";
import type { FlowRun, FlowRunHead } from "../store/flow-run.ts";

export type ActionRequest = ActionInput | Claim | Take;

/** `role` is given where a token may do less than its member. */
type Acting = Actor & { role?: Role };

/** Members may take these actions on a save, because none of them writes the file. */
const harmless: ActionRequest["type"][] = ["deny", "stop", "propose", "claim"];

/** What this request would do that only an admin may. */
function adminPart({ origin }: FlowRunHead, request: ActionRequest): string | undefined {
  if (request.type === "allow" && request.always) return "allow a request always";
  return origin.type === "save" && !harmless.includes(request.type) ? "let a flow file be saved" : undefined;
}

async function checkRole(
  core: Core,
  head: FlowRunHead,
  request: ActionRequest,
  actor: Acting,
): Promise<void> {
  const part = adminPart(head, request);
  if (!part) return;
  const role = actor.kind === "person" ? (actor.role ?? (await getMember(core, actor.id)).role) : undefined;
  if (role !== "admin") throw new Refusal("forbidden", `Only an admin can ${part}.`);
}

async function masked(
  core: Core,
  { projectId, state }: FlowRunHead,
  request: ActionRequest,
): Promise<ActionRequest> {
  const typed = Object.entries(request).filter(
    ([name, value]) => typeof value === "string" && !["type", "step", "key"].includes(name),
  );
  const hidden = typed.filter(([, text]) => !state.wait?.options?.includes(text));
  if (hidden.length === 0) return request;
  const mask = await maskOf(core, projectId);
  return { ...request, ...mask.data(Object.fromEntries(hidden)) };
}

/** Every channel acts on a wait through here. It resolves once the action is on disk. */
export async function act(core: Core, id: number, request: ActionRequest, actor: Acting): Promise<FlowRun> {
  const head = await core.flowRuns.head(id);
  await checkRole(core, head, request, actor);
  const { flowRun, effects } = await core.flowRuns.dispatch(id, await masked(core, head, request), actor);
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

/** Ends the pause of a run that waits for a limit to reset. */
export async function tryNow(core: Core, id: number, actor: Actor): Promise<FlowRun> {
  return (await core.flowRuns.dispatch(id, { type: "try_now" }, actor)).flowRun;
}
