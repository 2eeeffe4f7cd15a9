import { actions } from "@/server/engine/actions.ts";
import { describeRules, type Rule } from "@/server/engine/permission.ts";
import { own } from "@/server/engine/state.ts";

/** They tie records together, and tell a reader nothing. */
const hiddenFields = new Set(["wait_id", "run_id", "id", "cause", "message_id"]);

function describeValue(key: string, value: unknown): string {
  if (typeof value !== "object" || value === null) return String(value);
  if (key === "rules") return describeRules(value as Rule[]);
  return "name" in value ? String(value.name) : JSON.stringify(value);
}

/** The detail of an action on a flow run is JSON: the flow's name, and the action's fields. */
export function describeDetail(detail: string): string {
  const { flow, ...fields }: Record<string, unknown> = JSON.parse(detail);
  const shown = Object.entries(fields).filter(([key, value]) => value !== null && !hiddenFields.has(key));
  return [
    flow,
    ...shown.map(([key, value]) => `${key.replaceAll("_", " ")}: ${describeValue(key, value)}`),
  ].join(" · ");
}

const otherActions = {
  try_now: "ended a pause",
  pause: "paused the flow run",
  message: "sent a message",
  message_withdrawn: "withdrew a message",
};

/** What someone did, to follow their name. */
export function describeDone(action: string): string {
  return own(otherActions, action) ?? own(actions, action)?.done ?? action.replaceAll("_", " ");
}
