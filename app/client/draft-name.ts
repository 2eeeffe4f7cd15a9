import type { FlowRunSummary } from "@/server/flow-runs/views.ts";

/** The name of a draft that belongs to a flow run. It holds times, since a restored backup gives out ids again. */
export function draftName(kind: "wait" | "message" | "comments" | "edit", flowRun: FlowRunSummary): string {
  const { id, started_at, needs_you: wait } = flowRun;
  return `${kind}:${id}:${started_at}${kind === "wait" ? `:${wait?.wait_id}:${wait?.since}` : ""}`;
}

/** The flow run that a draft belongs to, or NaN. */
export const flowRunIdIn = (name: string) =>
  Number(/^(?:wait|message|comments|edit|review|sending):(\d+):/.exec(name)?.[1]);

/** The project, scope and name of the file that a draft of the flow editor changes. */
export const flowFileIn = (name: string) => /^flow:(\d+):(project|global):([^:]+)/.exec(name)?.slice(1);

/** Whether the draft's card or file can go away. False for one that can always be opened, such as the launcher's. */
export const mayLosePlace = (name: string) => flowRunIdIn(name) >= 0 || flowFileIn(name) !== undefined;
