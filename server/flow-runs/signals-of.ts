import type { HistoryEvent } from "../engine/events.ts";
import type { Progress } from "../engine/state.ts";
import { type Commit, eventsOfPeople } from "../store/flow-run.ts";
import type { Signal } from "../store/signals.ts";

/** What open boards and other processes are told of these commits. */
export function signalsOf(commits: Commit[]): Signal[] {
  // Boards that have just lost sight of a session must drop it.
  const byViewer = Map.groupBy(commits, ({ flowRun: { state }, events }) =>
    state.privateTo && !events.some(({ type }) => type === "unshared") ? state.privateTo : undefined,
  );
  return [...byViewer].map(([memberId, own]) =>
    memberId ? { type: "private", memberId, ids: own.map(({ flowRun }) => flowRun.id) } : signalForAll(own),
  );
}

function signalForAll(commits: Commit[]): Signal {
  return {
    type: "flow_runs",
    ids: commits.map(({ flowRun }) => flowRun.id),
    waits: commits.some(({ flowRun: { state }, events }) => state.wait !== null || closesWait(state, events)),
    acted: eventsOfPeople(commits).map(({ flowRun, event, actorId }) => ({
      flow_run_id: flowRun.id,
      action: event.type,
      by: event.actor,
      by_id: actorId,
    })),
  };
}

function closesWait({ settled }: Progress, [first]: HistoryEvent[]): boolean {
  return settled !== undefined && first !== undefined && settled.seq >= first.seq;
}
