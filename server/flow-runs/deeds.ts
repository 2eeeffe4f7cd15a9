import type { HistoryEvent } from "../engine/events.ts";
import type { Progress } from "../engine/state.ts";
import type { Commit, CommitHook } from "../store/flow-run.ts";
import { rowInserter } from "../store/insert-rows.ts";
import type { Signal } from "../store/signals.ts";

type Deed = { flowRunId: number; flow: string; event: HistoryEvent; actorId: string };

/** What people did in these commits. */
function deedsIn(commits: Commit[]): Deed[] {
  const deeds: Deed[] = [];
  for (const { flowRun, events } of commits) {
    for (const event of events) {
      if (event.actor_id)
        deeds.push({ flowRunId: flowRun.id, flow: flowRun.name, event, actorId: event.actor_id });
    }
  }
  return deeds;
}

const insertEntries = rowInserter("AuditEntry", [
  "at",
  "actorId",
  "actorName",
  "action",
  "flowRunId",
  "detail",
]);

export const auditDeeds: CommitHook = async (tx, commits) => {
  const rows = deedsIn(commits).map(({ flowRunId, flow, event, actorId }) => {
    const { type, at, actor, actor_id, seq, transition, args, approval, fork, question, ...rest } =
      event as HistoryEvent & Record<string, unknown>;
    return {
      at: new Date(at),
      actorId,
      actorName: actor,
      action: type,
      flowRunId,
      detail: JSON.stringify({ flow, ...rest }),
    };
  });
  await insertEntries(tx, rows);
};

export function signalOf(commits: Commit[]): Signal {
  const deeds = deedsIn(commits);
  return {
    type: "flow_runs",
    ids: commits.map(({ flowRun }) => flowRun.id),
    waits: commits.some(({ flowRun: { state }, events }) => state.wait !== null || closesWait(state, events)),
    acted: deeds.map(({ flowRunId, event, actorId }) => ({
      flow_run_id: flowRunId,
      action: event.type,
      by: event.actor,
      by_id: actorId,
    })),
  };
}

function closesWait({ settled }: Progress, [first]: HistoryEvent[]): boolean {
  return settled !== undefined && first !== undefined && settled.seq >= first.seq;
}
