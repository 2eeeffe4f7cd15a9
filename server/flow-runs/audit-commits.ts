import type { HistoryEvent } from "../engine/events.ts";
import { type CommitHook, eventsOfPeople } from "../store/flow-run.ts";
import { rowInserter } from "../store/insert-rows.ts";

const insertEntries = rowInserter("AuditEntry", [
  "at",
  "actorId",
  "actorName",
  "action",
  "flowRunId",
  "detail",
]);

/** What people do to flow runs enters the audit log in the same transaction. */
export const auditCommits: CommitHook = async (tx, commits) => {
  const rows = eventsOfPeople(commits).map(({ flowRun, event, actorId }) => {
    const {
      type,
      at,
      actor,
      actor_id,
      seq,
      transition,
      args,
      approval,
      fork,
      follows,
      message,
      key,
      question,
      ...rest
    } = event as HistoryEvent & Record<string, unknown>;
    return {
      at: new Date(at),
      actorId,
      actorName: actor,
      action: type,
      flowRunId: flowRun.id,
      // Admins read this, and what is said in a terminal session is not theirs to see.
      detail: JSON.stringify({ flow: flowRun.name, ...(flowRun.state.terminal ? { via: rest.via } : rest) }),
    };
  });
  await insertEntries(tx, rows);
};
