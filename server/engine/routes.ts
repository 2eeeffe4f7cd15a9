import { messageOf } from "../errors.ts";
import { findStep, stepOf } from "../flows/find-step.ts";
import type { Step } from "../flows/step-kinds.ts";
import { holds, renderText } from "../flows/templates.ts";
import { counted } from "../text/counted.ts";
import type { Draft } from "./draft.ts";
import { scopeOf } from "./scope.ts";
import type { Exchange, Run } from "./state.ts";
import { hasChildren, mayHaveWork } from "./steps.ts";

const HEADLINE_LENGTH = 300;
const OUTPUT_LENGTH = 4000;

/** Goes where a route points. This is the flow's own choice, so it counts toward the step's limit. */
function follow(draft: Draft, to: string): void {
  if (to === "end") finish(draft);
  else if (to === "fail") draft.end("failed");
  else if (to === "orchestrator") draft.queueRun({ role: "orchestrator", step: draft.state.step });
  else choose(draft, stepOf(draft.flow, to));
}

/** `done` means that the work is saved, so a flow run that may have any saves it first. */
export function finish(draft: Draft): void {
  if (mayHaveWork(draft.flow)) draft.queueRun({ role: "save", step: draft.state.step });
  else draft.end("done");
}

/** Runs the step or, where its `if` is false, the first one below it that is not skipped. */
export function choose(draft: Draft, first: Step): void {
  for (let step: Step | undefined = first; step; step = findStep(draft.flow, step.skip_to ?? "")) {
    const { id, if: condition } = step;
    draft.state.step = id;
    const runs =
      condition === undefined ||
      attempt(draft, () => holds(condition, scopeOf(draft.flow, draft.state)), true);
    if (runs) runWithinLimit(draft, step);
    if (runs !== false) return;
    draft.skip(id);
  }
  finish(draft);
}

function runWithinLimit(draft: Draft, step: Step): void {
  const { chosen, extra, runs } = draft.countOf(step.id);
  if (chosen >= step.max_runs + extra) {
    // The card lists every run, so the count must add up to them.
    const besides = runs > chosen ? `, and ${runs - chosen} more after an answer or a retry` : "";
    const question = `${step.id} has used its ${counted(chosen, "run")}${besides}.`;
    draft.openWait({ cause: "run_limit", question });
    return;
  }
  draft.count(step.id, { chosen: chosen + 1 });
  runStep(draft, step);
}

export function runStep(
  draft: Draft,
  step: Step,
  carried?: Partial<Pick<Run, "exchanges" | "retries" | "again" | "continues">>,
): void {
  // Others are to build on its work, so that is saved first.
  if (step.ready && !carried) {
    Object.assign(draft.state, { step: step.id, readying: true });
    draft.queueRun({ role: "save", step: step.id });
    return;
  }
  begin(draft, step);
  if (step.kind !== "ask" || hasChildren(step)) {
    draft.queueRun({ role: "step", step: step.id, ...carried });
    return;
  }
  const question = attempt(draft, () => renderText(step.ask, scopeOf(draft.flow, draft.state)));
  const deadline = step.wait_timeout_ms && draft.stamp.at + step.wait_timeout_ms;
  if (question !== undefined) draft.openWait({ cause: "question", question: question.trim(), deadline });
}

export function retryStep(
  draft: Draft,
  step: Step,
  carried: Partial<Pick<Run, "exchanges" | "retries">>,
): void {
  runStep(draft, step, hasChildren(step) ? { ...carried, again: true } : carried);
}

export function begin(draft: Draft, step: Step): void {
  draft.state.step = step.id;
  draft.count(step.id, { runs: draft.countOf(step.id).runs + 1 });
}

export function leave(draft: Draft, step: Step): void {
  const route = attempt(draft, () =>
    step.next.find(({ when }) => when === undefined || holds(when, scopeOf(draft.flow, draft.state))),
  );
  if (route) follow(draft, route.to);
}

/** For a step whose own work has failed, and that has no retry left. */
export function fail(draft: Draft, step: Step, error: string, run?: Pick<Run, "role" | "exchanges">): void {
  if (step.on_fail) follow(draft, step.on_fail);
  else if (draft.flow.may_fail) draft.end("failed");
  else waitAsFailed(draft, error, run);
}

/** An error's first line says what happened, and the rest is output. */
export function waitAsFailed(
  draft: Draft,
  error: string,
  run?: { role?: Run["role"]; exchanges?: Exchange[]; unchosen?: true },
): void {
  const who = { step: draft.state.step, orchestrator: "The Orchestrator", save: "Saving the work" }[
    run?.role ?? "step"
  ];
  const headline = (error.split("\n", 1)[0] ?? "").slice(0, HEADLINE_LENGTH);
  const output = error.slice(headline.length).trim().slice(-OUTPUT_LENGTH);
  draft.openWait({
    cause: run?.role === "save" ? "unsaved" : "failed",
    question: `${who} failed: ${headline}`,
    detail: output ? { type: "output", text: output } : undefined,
    target: run?.role,
    exchanges: run?.exchanges,
    unchosen: run?.unchosen,
  });
}

/** A template that cannot be filled is a fault of the flow and not of the step, so `on_fail` does not hide it. */
function attempt<Value>(draft: Draft, fill: () => Value, unchosen?: true): Value | undefined {
  try {
    return fill();
  } catch (error) {
    waitAsFailed(draft, messageOf(error), { unchosen });
    return undefined;
  }
}
