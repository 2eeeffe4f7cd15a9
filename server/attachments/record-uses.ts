import type { HistoryEvent } from "../engine/events.ts";
import type { CommitHook } from "../store/flow-run.ts";
import { rowInserter } from "../store/insert-rows.ts";

const insertUses = rowInserter("AttachmentUse", ["attachmentId", "flowRunId"], "ON CONFLICT DO NOTHING");

function idsIn(event: HistoryEvent): string[] {
  const own = "attachments" in event ? event.attachments : undefined;
  const ofMessage = event.type === "started" ? event.message?.attachments : undefined;
  return own || ofMessage ? [...(own ?? []), ...(ofMessage ?? [])].map(({ id }) => id) : [];
}

/** Notes which flow runs need each attachment, so that it is kept for as long as they are. */
export const recordAttachmentUses: CommitHook = async (tx, commits) => {
  const rows = commits.flatMap(({ flowRun, events }) =>
    events.flatMap(idsIn).map((attachmentId) => ({ attachmentId, flowRunId: flowRun.id })),
  );
  await insertUses(tx, rows);
};
