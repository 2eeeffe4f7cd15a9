import { messageOf } from "../errors.ts";
import type { Flow } from "../flows/flow.ts";
import { resultProblem } from "../flows/result-checks.ts";
import { type Step, stepKinds } from "../flows/step-kinds.ts";
import { renderValue } from "../flows/templates.ts";
import type { RunOutcome } from "./events.ts";
import { scopeOf } from "./scope.ts";
import type { State } from "./state.ts";

/** The outcome of a step whose kind only computes. It leaves out the gates that are commands. */
export function computeOutcome(flow: Flow, state: State, step: Step): RunOutcome {
  try {
    const result = renderValue(stepKinds[step.kind].computes?.(step) ?? null, scopeOf(flow, state));
    const error = resultProblem(step, result);
    return error ? { outcome: "failed", error } : { outcome: "result", result };
  } catch (error) {
    return { outcome: "failed", error: messageOf(error) };
  }
}
