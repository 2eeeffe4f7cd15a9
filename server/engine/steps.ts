import type { Step } from "../flows/flow.ts";
import { gateCommands } from "../flows/gates.ts";
import { perFlow } from "../flows/per-flow.ts";

/** The kind that runs in this flow run. With `for_each`, the step's own kind runs in its children. */
export function kindOf(step: Step): Step["kind"] {
  return step.for_each === undefined ? step.kind : "flow";
}

export const hasChildren = (step: Step) => kindOf(step) === "flow";

export const hasChildSteps = perFlow(({ steps }) => steps.some(hasChildren));

/** It needs no process and is safe to do twice. */
export const isInstant = (step: Step) => kindOf(step) === "set" && gateCommands(step).length === 0;

/** With `for_each`, each child has the retries, so the whole list is not run again as well. */
export function retriesOf(step: Step): number {
  return step.for_each === undefined || step.kind === "flow" ? step.retries : 0;
}

export function takesAnswer(step: Step): boolean {
  const kind = kindOf(step);
  return kind === "prompt" || kind === "ask";
}

/** Whether a flow run of this flow can have a worktree. */
export const mayHaveWork = perFlow(
  ({ workspace, steps }) =>
    workspace !== "project" && steps.some(({ kind }) => kind !== "set" && kind !== "ask"),
);
