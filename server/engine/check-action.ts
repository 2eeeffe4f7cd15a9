import { Refusal } from "../errors.ts";
import type { Flow } from "../flows/flow.ts";
import { byteLength, formatLimit, limits } from "../limits.ts";
import { actionRules } from "./action-rules.ts";
import type { Action } from "./actions.ts";
import { actions } from "./actions.ts";
import { hasEnded, type OpenWait, type Progress, type Wait } from "./state.ts";

/** The open wait, if it is the one that the caller saw. */
export function expectWait(state: Progress, waitId: number | undefined): Wait {
  if (state.wait && state.wait.id === waitId) return state.wait;
  throw new Refusal("wait_changed", `Wait ${waitId} is not open. ${whatHappened(state)}`);
}

export function whatHappened(state: Progress): string {
  const { settled, wait } = state;
  const last =
    settled &&
    (settled.action ? `${settled.by} ${actions[settled.action].done}.` : "It no longer needs a person.");
  const now = hasEnded(state)
    ? `The flow run has ended as ${state.status}.`
    : wait
      ? `The flow run now waits at ${wait.step}.`
      : "The flow run is running.";
  return last ? `${last} ${now}` : now;
}

/** Refuses an action that this wait cannot take, whether a person sent it or the Proposer named it. */
export function checkAction(flow: Flow, wait: OpenWait, action: Action): void {
  if (!wait.actions.includes(action.action)) {
    const takes = wait.actions.join(", ");
    throw new Refusal(
      "action_not_available",
      `This wait (${wait.cause}) does not take ${action.action}. It takes: ${takes}.`,
    );
  }
  for (const [name, value] of Object.entries(action)) {
    if (typeof value === "string" && byteLength(value) > limits.answer)
      throw new Refusal("too_large", `The ${name} is over the limit of ${formatLimit(limits.answer)}.`);
  }
  actionRules[action.action].check?.(action as never, flow, wait);
}
