import { actions } from "./actions.ts";
import { hasEnded, type Progress } from "./state.ts";

function whereItIs(state: Progress): string {
  if (hasEnded(state)) return `The flow run has ended as ${state.status}.`;
  if (state.wait) return `The flow run now waits at ${state.wait.step}.`;
  return `The flow run is ${state.backlog ? "in the backlog" : "running"}.`;
}

/** For someone who acts on a card too late. Only the last card's end is known by name. */
export function whyClosed(state: Progress, waitId: number | undefined): string {
  const { settled } = state;
  if (!settled?.action || settled.wait !== waitId)
    return `This card is no longer open. ${whatHappened(state)}`;
  const done = settled.action === "answer" ? "answered this card" : actions[settled.action].done;
  return `${settled.by} already ${done}. ${whereItIs(state)}`;
}

export function whatHappened(state: Progress): string {
  const { settled } = state;
  const gone = state.terminal ? "The terminal no longer waits for it." : "It no longer needs a person.";
  const last = settled && (settled.action ? `${settled.by} ${actions[settled.action].done}.` : gone);
  const now = whereItIs(state);
  return last ? `${last} ${now}` : now;
}
