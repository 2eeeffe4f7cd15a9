import type { BacklogView } from "../../flow-runs/backlog/backlog-view.ts";

/** What a flow run in the backlog waits for. */
export function describePlace({ held, starts_at, blocked_by }: BacklogView): string {
  const hold = starts_at ? `starts at ${new Date(starts_at).toLocaleString()}` : held && "held";
  const after = blocked_by.length > 0 && `after ${blocked_by.map(({ id }) => `#${id}`).join(", ")}`;
  return [hold, after].filter(Boolean).join(", ") || "waits its turn";
}
