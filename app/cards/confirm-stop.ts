import type { FlowRunSummary } from "@/server/flow-runs/views.ts";
import { confirm } from "../ui/confirm";
import { nameOf } from "./name-of";

export function confirmStop(flowRun: FlowRunSummary): Promise<boolean> {
  if (flowRun.terminal)
    return confirm({
      title: `Take ${nameOf(flowRun)} off the board?`,
      description: "Its agent keeps running, and from now on asks only in the terminal.",
      action: "Take off the board",
    });
  const agrees = flowRun.needs_you?.cause === "stop_proposed";
  const ending = agrees
    ? "It ends here, as the Orchestrator proposes."
    : "It ends for good, with its agent, commands and child flow runs.";
  const parent =
    flowRun.parent_id === null
      ? ""
      : ` Its step in #${flowRun.parent_id} fails, which stops that step's other children.`;
  return confirm({
    title: `Stop ${nameOf(flowRun)}?`,
    description: `${ending}${parent} Files that it changed stay.`,
    action: "Stop flow run",
    danger: !agrees,
  });
}
