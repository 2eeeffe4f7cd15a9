import type { FlowRunSummary, NeedsYou } from "@/server/flow-runs/views.ts";

/** A flow run that has an open wait. */
export type Waiting = FlowRunSummary & { needs_you: NeedsYou };

export const isWaiting = (flowRun: FlowRunSummary): flowRun is Waiting => flowRun.needs_you !== null;
