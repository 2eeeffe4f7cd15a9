import { gateCommands } from "../flows/gates.ts";
import { perFlow } from "../flows/per-flow.ts";
import { accessOf, innerSteps, type Step, stepKinds } from "../flows/step-kinds.ts";

/** With `for_each`, the step's own kind runs in its children. */
export const hasChildren = (step: Step) => step.for_each !== undefined || !!stepKinds[step.kind].children;

/** The kind of work that the step does in this very flow run. */
export const ownKindOf = (step: Step) => (hasChildren(step) ? undefined : step.kind);

/** Then it is clear which agent a message to the parent is meant for. */
export function hasOneChildAtATime(step: Step): boolean {
  return step.for_each === undefined ? step.kind === "flow" : (step.parallel ?? 1) === 1;
}

/** A command that is not safe to run a second time. */
export const runsOnce = (step: Step) => step.kind === "run" && !hasChildren(step) && !step.repeatable;

export const mayHaveAgent = perFlow(({ steps }) =>
  steps
    .flatMap((step) => [step, ...innerSteps(step)])
    .some(({ kind }) => kind === "prompt" || kind === "flow"),
);

export const hasChildSteps = perFlow(({ steps }) => steps.some(hasChildren));

/** It needs no process, and is safe to do twice. */
export function isInstant(step: Step): boolean {
  return !hasChildren(step) && !!stepKinds[step.kind].computes && gateCommands(step).length === 0;
}

/** With `for_each`, each child has the retries, so the whole list is not run again as well. */
export function retriesOf(step: Step): number {
  return step.for_each === undefined || step.kind === "flow" ? step.retries : 0;
}

export const takesAnswer = (step: Step) => !hasChildren(step) && !!stepKinds[step.kind].takesAnswer;

export const mayWrite = perFlow(({ steps }) => steps.some((step) => accessOf(step) === "write"));

/** Whether a flow run of this flow can have a worktree. */
export const mayHaveWork = perFlow(
  ({ workspace, steps }) => workspace !== "project" && steps.some((step) => accessOf(step) !== "none"),
);
