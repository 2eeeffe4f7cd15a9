import { actions } from "@/server/engine/actions.ts";
import { describeRules, type Rule } from "@/server/engine/permission.ts";
import { own } from "@/server/engine/state.ts";

/** They tie records together, and tell a reader nothing. */
const hiddenFields = new Set(["wait_id", "run_id", "flow_run_id", "id", "cause", "message_id"]);

function describeValue(key: string, value: unknown): string {
  if (typeof value === "boolean") return value ? "yes" : "no";
  if (typeof value !== "object" || value === null) return String(value);
  if (key === "rules") return describeRules(value as Rule[]);
  if (Array.isArray(value)) return value.map((item) => describeValue("", item)).join(", ") || "none";
  if ("name" in value) return String(value.name);
  return `(${describeFields(value).join(", ") || "none"})`;
}

function describeFields(fields: object): string[] {
  return Object.entries(fields)
    .filter(([key, value]) => value !== null && !hiddenFields.has(key))
    .map(([key, value]) => `${key.replaceAll("_", " ")}: ${describeValue(key, value)}`);
}

type Entry = { action: string; flow_run_id: number | null; detail: string };

/** The detail of an action on a flow run or a worker is JSON: what was acted on, and the action's fields. */
export function describeDetail({ action, flow_run_id, detail }: Entry): string {
  if (flow_run_id === null && !["worker_changed", "worker_labels_required"].includes(action)) return detail;
  const { flow, worker, ...fields }: Record<string, unknown> = JSON.parse(detail);
  return [flow ?? worker ?? [], describeFields(fields)].flat().join(" · ");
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
