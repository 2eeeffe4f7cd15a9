import { bindArguments } from "../flows/bind-arguments.ts";
import type { Flow } from "../flows/flow.ts";
import type { HistoryEvent, RecordedInput, Stamp } from "./events.ts";
import type { State } from "./state.ts";
import { start, transition } from "./transition.ts";

/** The input that an event records, with the stamp that it had; undefined for a consequence. */
function recordedInput(event: HistoryEvent): { input: RecordedInput; stamp: Stamp } | undefined {
  if (!("transition" in event)) return undefined;
  const { seq, at, actor: name, actor_id: id, via = "", ...input } = event;
  const actor =
    id === undefined ? { kind: "system" as const, name } : { kind: "person" as const, id, name, via };
  return { input, stamp: { id: input.transition, at, actor } };
}

/** Feeds a history's inputs through the engine again. Against its own flow, that gives the same history. */
export function replayHistory(
  parsed: Flow,
  history: HistoryEvent[],
): { state: State | undefined; events: HistoryEvent[] } {
  let state: State | undefined;
  let flow = parsed;
  const events: HistoryEvent[] = [];
  for (const { input, stamp } of history.flatMap((event) => recordedInput(event) ?? [])) {
    if (input.type === "started") flow = bindArguments(parsed, input.args);
    if (input.type === "edited" && input.args) flow = bindArguments(parsed, input.args);
    const next =
      input.type === "started" ? start(flow, input, stamp) : state && transition(flow, state, input, stamp);
    state = next?.state;
    events.push(...(next?.events ?? []));
  }
  return { state, events };
}
