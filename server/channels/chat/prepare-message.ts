import type { Actor } from "../../engine/events.ts";
import { checkMessage, whyUnreachable } from "../../engine/messages.ts";
import { Refusal } from "../../errors.ts";
import { messageEffects } from "../../flow-runs/message-effects.ts";
import { sendMessage } from "../../flow-runs/send-message.ts";
import { messageEffectOf } from "../../flow-runs/views.ts";
import type { Core } from "../../store/core.ts";
import type { FlowRunHead } from "../../store/flow-run.ts";
import { nameOf } from "./prepare-action.ts";
import { quoted } from "./quoting.ts";

export type PreparedMessage = { type: "message"; id: number; text: string; will: string };

export function prepareMessage(head: FlowRunHead, text: string, room: number): PreparedMessage {
  const effect = messageEffectOf(head);
  if (!effect)
    throw new Refusal(
      "action_not_available",
      whyUnreachable(head.state) ?? `${nameOf(head)} has no agent to send a message to.`,
    );
  checkMessage({ text });
  const does = messageEffects[effect].replace(/^./, (first) => first.toLowerCase()).slice(0, -1);
  const will = `send ${nameOf(head)} the message ${quoted(text, room)}. It ${does}`;
  return { type: "message", id: head.id, text, will };
}

/** Returns what changed. With the same key, it is not sent again. */
export async function performMessage(core: Core, { id, text }: PreparedMessage, actor: Actor, key: string) {
  const to = await sendMessage(core, id, { text, key }, actor);
  return `Sent the message to ${nameOf(to)}${to.id !== id && to.state.follows ? `, a follow-up of #${id}` : ""}`;
}
