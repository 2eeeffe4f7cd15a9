import type { FlowRunSummary } from "@/server/flow-runs/views.ts";

/** The name of a draft that belongs to a flow run. It holds times, since a restored backup gives out ids again. */
export function draftName(kind: "wait" | "message" | "comments" | "edit", flowRun: FlowRunSummary): string {
  const { id, started_at, needs_you: wait } = flowRun;
  return `${kind}:${id}:${started_at}${kind === "wait" ? `:${wait?.wait_id}:${wait?.since}` : ""}`;
}

/** The flow run that a draft belongs to. NaN for one whose place cannot go away, such as the launcher's. */
export const flowRunIdIn = (name: string) =>
  Number(/^(?:wait|message|comments|edit|review|sending):(\d+):/.exec(name)?.[1]);
