import type { Attachment } from "@/server/engine/state.ts";
import type { FlowRunSummary } from "@/server/flow-runs/views.ts";
import { nameOf } from "../cards/name-of";
import { api } from "../client/api";
import { sendDrafts } from "../client/draft";
import type { Sending } from "../client/draft-store";
import { refreshFlowRun } from "../client/flow-run";

/** Sends a message that was made from `drafts`. Returns the flow run that got it. */
export async function sendMessage(
  flowRun: FlowRunSummary,
  text: string,
  files: Attachment[],
  drafts: Sending["drafts"],
): Promise<FlowRunSummary> {
  const { id } = flowRun;
  const attachments = files.length > 0 ? files.map((file) => file.id) : undefined;
  const to = await sendDrafts({ flowRunId: id, done: `Message sent · ${nameOf(flowRun)}`, drafts }, (key) =>
    api.messages.send.mutate({ id, text, attachments, key }),
  ).finally(() => refreshFlowRun(id));
  return to ?? flowRun;
}
