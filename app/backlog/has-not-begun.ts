import type { FlowRunSummary } from "@/server/flow-runs/views.ts";

/** Until it begins, a flow run's arguments and prerequisites can be edited. */
export const hasNotBegun = ({ backlog, needs_you }: FlowRunSummary) =>
  backlog !== null || needs_you?.cause === "prerequisite";
