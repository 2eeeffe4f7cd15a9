import { Refusal } from "../errors.ts";
import { stepOf } from "../flows/find-step.ts";
import type { Draft } from "./draft.ts";
import type { PauseInput } from "./events.ts";
import { keepMessage } from "./messages.ts";
import { hasEnded, isPaused, type Run, type State, type Wait } from "./state.ts";
import { hasChildren, runsOnce } from "./steps.ts";
import { whatHappened } from "./what-happened.ts";

export function onPauseInput(draft: Draft, input: PauseInput): void {
  const { state } = draft;
  if (input.type === "pause") pause(draft, input);
  else if (input.type === "pause_settled") {
    const { wait } = state;
    if (wait?.id !== input.pause_id || wait.snapshot !== undefined) return;
    draft.record(input, { step: state.step });
    state.wait = { ...wait, snapshot: input.snapshot };
  } else if (!hasEnded(state) && input.paused !== Boolean(state.pausedAbove)) {
    draft.record(input, { step: state.step });
    state.pausedAbove = input.paused || undefined;
    if (input.paused) halt(draft);
    else if (!state.wait) goOn(draft);
  }
}

function pause(draft: Draft, input: PauseInput): void {
  const { state } = draft;
  // An agent that waits for a permission or an answer is still alive. It asks again when it is resumed.
  const run = !state.wait || state.wait.cause === "permission" || state.wait.inTurn ? state.run : null;
  if (!run || run.refused)
    throw new Refusal("action_not_available", `Nothing is running to pause. ${whatHappened(state)}`);
  draft.record(input, { step: state.step });
  draft.closeWait(null);
  // Its budget is checked again when it is resumed.
  state.run = { ...run, held: undefined };
  const question = `${draft.stamp.actor.name} paused the flow run at ${run.step}.`;
  draft.openWait({ cause: "paused", question, target: run.role });
  halt(draft);
}

/** A command cannot be resumed halfway, and children are paused one by one. Such a run goes on to its end. */
function mustFinish({ flow }: Draft, { role, step: id, phase }: Run): boolean {
  const step = stepOf(flow, id);
  return role === "step" && phase === "running" && (hasChildren(step) || runsOnce(step));
}

function halt(draft: Draft): void {
  const { run, wait } = draft.state;
  if (!run || run.phase === "parked" || (wait && wait.cause !== "paused")) return;
  if (!mustFinish(draft, run)) {
    draft.effects.push({ type: "cancel", runId: run.id });
    draft.parkRun(run);
  } else if (!run.wasPaused) {
    draft.state.run = { ...run, wasPaused: true };
    draft.effects.push({ type: "tell", runId: run.id });
  }
}

/** Follows every transition of a flow run that was paused. Only a person, or another wait, ends a pause. */
export function stayPaused(draft: Draft, before: State): void {
  const { state } = draft;
  if (draft.events.length === 0 || hasEnded(state)) return;
  if (before.wait?.cause === "paused" && !state.wait && state.settled?.action === null) {
    const wait = { ...before.wait, step: state.step };
    Object.assign(state, { wait, status: "waiting", settled: before.settled });
  }
  if (isPaused(state)) halt(draft);
}

function goOn(draft: Draft): void {
  const { run } = draft.state;
  if (!run || run.held || run.refused) return;
  if (run.phase === "parked") draft.resumeRun(run);
  else draft.effects.push({ type: "tell", runId: run.id });
}

/** The next agent is given the note, and told which files have changed since the pause. */
export function handBack(draft: Draft, { snapshot }: Wait, note = ""): void {
  const text = note.trim() && note;
  if (text || snapshot) keepMessage(draft, { text, since: snapshot ?? undefined });
}

export function resume(draft: Draft, { note }: { note?: string }, wait: Wait): void {
  handBack(draft, wait, note);
  goOn(draft);
}
