import type { Flow, Scope, Step } from "../flows/flow.ts";
import { own, type State } from "./state.ts";

export function findStep(flow: Flow, id: string): Step | undefined {
  return flow.steps.find((step) => step.id === id);
}

/** For an id that the flow's check, or the engine, has already vouched for. */
export function stepOf(flow: Flow, id: string): Step {
  const step = findStep(flow, id);
  if (!step) throw new Error(`The flow has no step "${id}"`);
  return step;
}

/** The kind that runs in this flow run. With `for_each`, the step's own kind runs in its children. */
export function kindOf(step: Step): Step["kind"] {
  return step.for_each === undefined ? step.kind : "flow";
}

/** With `for_each`, each child has the retries, so the whole list is not run again as well. */
export function retriesOf(step: Step): number {
  return step.for_each === undefined || step.kind === "flow" ? step.retries : 0;
}

export function takesAnswer(step: Step): boolean {
  const kind = kindOf(step);
  return kind === "prompt" || kind === "ask";
}

/** Whether a flow run of this flow can have a worktree. */
export function mayHaveWork({ workspace, steps }: Flow): boolean {
  return workspace !== "project" && steps.some(({ kind }) => kind !== "set" && kind !== "ask");
}

export function scopeOf(flow: Flow, state: State): Scope {
  const steps: Scope["steps"] = {};
  for (const { id } of flow.steps) {
    const outcome = own(state.outcomes, id);
    steps[id] = {
      runs: own(state.steps, id)?.runs ?? 0,
      result: outcome?.result ?? null,
      error: outcome?.error ?? null,
      note: outcome?.note ?? null,
    };
  }
  const args: Scope["args"] = {};
  for (const name in flow.args) args[name] = own(state.args, name) ?? null;
  return { args, steps };
}
