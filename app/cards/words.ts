import { cardArguments } from "@/server/flow-runs/card-arguments.ts";
import type { FlowRunSummary } from "@/server/flow-runs/views.ts";
import { asText } from "@/server/text/as-text.ts";
import { oneLine } from "@/server/text/shorten.ts";

export const nameOf = ({ flow, id }: Pick<FlowRunSummary, "id" | "flow">) => `${flow} #${id}`;

/** A flow run's arguments in one line. The first is usually the task, and needs no name. */
export function describeArguments({ args, needs_you: wait }: FlowRunSummary): string {
  return cardArguments(args, wait)
    .map(([name, value], index) => {
      const label = index === 0 && typeof value === "string" && value.includes(" ") ? "" : `${name}: `;
      return label + oneLine(asText(value), 200);
    })
    .join(" · ");
}
