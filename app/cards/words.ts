import { causes } from "@/server/engine/waits.ts";
import { cardArguments } from "@/server/flow-runs/card-arguments.ts";
import type { FlowRunSummary, NeedsYou } from "@/server/flow-runs/views.ts";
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

/** A finger cannot hover, so what a button's name leaves open is spelt out on the card. */
export function hintOf(wait: NeedsYou): string | null {
  const { cause, detail } = wait;
  if (detail?.type === "permission" && detail.request.hosts)
    return "The sandbox refused this, and the step failed. Allow runs it again; Deny lets the failure stand.";
  if (detail?.type === "permission")
    return `“Allow” covers this one request; “for this flow run” covers ${detail.request.scope_label}.`;
  return causes[cause].hint ?? null;
}
