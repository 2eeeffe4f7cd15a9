import { Refusal } from "../errors.ts";
import type { Flow } from "../flows/flow.ts";
import { byteLength, formatLimit, limits } from "../limits.ts";
import { actionRules } from "./action-rules.ts";
import type { Action } from "./actions.ts";
import type { OpenWait, Progress, Wait } from "./state.ts";
import { whyClosed } from "./what-happened.ts";

/** The open wait, if it is the one that the caller saw. */
export function expectWait(state: Progress, waitId: number | undefined): Wait {
  if (state.wait && state.wait.id === waitId) return state.wait;
  throw new Refusal("wait_changed", whyClosed(state, waitId));
}

/** Refuses an action that this wait cannot take, whether a person sent it or the Proposer named it. */
export function checkAction(flow: Flow, wait: OpenWait, action: Action): void {
  if (!wait.actions.includes(action.action)) {
    const takes = wait.actions.join(", ");
    throw new Refusal(
      "action_not_available",
      `This wait (${wait.cause}) does not accept ${action.action}. It accepts: ${takes}.`,
    );
  }
  for (const [name, value] of Object.entries(action)) {
    if (typeof value === "string" && byteLength(value) > limits.answer)
      throw new Refusal("too_large", `The ${name} is over the limit of ${formatLimit(limits.answer)}.`);
  }
  actionRules[action.action].check?.(action as never, flow, wait);
}
