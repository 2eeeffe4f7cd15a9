import type { FlowRunSummary } from "@/server/flow-runs/views.ts";

/** "ticket #12" */
export const nameOf = ({ flow, id }: Pick<FlowRunSummary, "id" | "flow">) => `${flow} #${id}`;
