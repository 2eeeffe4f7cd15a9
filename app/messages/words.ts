import { messageEffects } from "@/server/flow-runs/message-effects.ts";
import type { FlowRunSummary } from "@/server/flow-runs/views.ts";

/** What the message box says. Null where there is no agent to write to. */
export function sendingWords({ message_effect: effect, followed_by, needs_you }: FlowRunSummary) {
  if (!effect) return null;
  const steering = { placeholder: "Tell the agent something", button: "Send" };
  if (followed_by) return { ...steering, effect: `Goes to the follow-up, #${followed_by}.` };
  if (effect === "follow_up")
    return { placeholder: "Ask for one more change", button: "Follow up", effect: messageEffects[effect] };
  return { ...steering, effect: messageEffects[effect] + (needs_you ? " It does not settle the card." : "") };
}
