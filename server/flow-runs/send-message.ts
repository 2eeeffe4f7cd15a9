import type { Actor, Said } from "../engine/events.ts";
import { hasEnded } from "../engine/state.ts";
import { maskOf } from "../secrets/mask-typed.ts";
import type { Core } from "../store/core.ts";
import type { FlowRun } from "../store/flow-run.ts";
import { followUpsOf } from "./follow-ups.ts";
import { recordedKey } from "./request-keys.ts";
import { startFollowUp } from "./start-follow-up.ts";

/**
 * Returns the flow run that gets the message: this one, or if it has ended, its parent or its follow-up. A message
 * that repeats a `key` is not sent again.
 */
export async function sendMessage(core: Core, id: number, message: Said, actor: Actor): Promise<FlowRun> {
  const key = recordedKey(actor, message.key);
  const mask = await maskOf(core, (await core.flowRuns.head(id)).projectId);
  const said = { ...message, text: mask.text(message.text), key };
  for (let to = id; ; ) {
    const { flowRun } = await core.flowRuns.dispatch(to, { type: "message", ...said }, actor);
    if (!hasEnded(flowRun.state) || (key && flowRun.state.messageKeys?.includes(key))) return flowRun;
    const next = flowRun.parentId ?? (await followUpsOf(core, [to])).get(to);
    // If another message has just started the follow-up, the next round finds it.
    const started = next === undefined && (await startFollowUp(core, flowRun, said, actor));
    if (started) return started;
    to = next ?? to;
  }
}

export async function withdrawMessage(core: Core, id: number, messageId: number, actor: Actor) {
  const input = { type: "message_withdrawn", message_id: messageId } as const;
  return (await core.flowRuns.dispatch(id, input, actor)).flowRun;
}
