import { actions } from "./actions.ts";
import { hasEnded, type Progress } from "./state.ts";

export function whatHappened(state: Progress): string {
  const { settled, wait } = state;
  const gone = state.terminal ? "The terminal no longer waits for it." : "It no longer needs a person.";
  const last = settled && (settled.action ? `${settled.by} ${actions[settled.action].done}.` : gone);
  const now = hasEnded(state)
    ? `The flow run has ended as ${state.status}.`
    : wait
      ? `The flow run now waits at ${wait.step}.`
      : `The flow run is ${state.backlog ? "in the backlog" : "running"}.`;
  return last ? `${last} ${now}` : now;
}
