import type { Flow } from "./flow.ts";
import type { OperationName } from "./operations.ts";
import { perFlow } from "./per-flow.ts";
import type { Step } from "./step-kinds.ts";

const positions = perFlow(({ steps }) => new Map(steps.map(({ id }, index) => [id, index])));

/** -1 where the flow has no such step. */
export function positionOf(flow: Flow, id: string): number {
  return positions(flow).get(id) ?? -1;
}

export function findStep(flow: Flow, id: string): Step | undefined {
  return flow.steps[positionOf(flow, id)];
}

/** For an id that the flow's check, or the engine, has already vouched for. */
export function stepOf(flow: Flow, id: string): Step {
  const step = findStep(flow, id);
  if (!step) throw new Error(`The flow has no step "${id}"`);
  return step;
}

const operationsIn = perFlow(
  ({ steps }) => new Set(steps.flatMap((step) => (step.kind === "uses" ? step.uses : []))),
);

export function usesOperation(flow: Flow, names: readonly OperationName[]): boolean {
  const used = operationsIn(flow);
  return used.size > 0 && names.some((name) => used.has(name));
}

/** Whether this is the step that asks a person to accept finished work. */
export function asksToMerge(step: Step | undefined): boolean {
  return (
    step?.kind === "ask" &&
    Boolean(step.ready || (Array.isArray(step.options) && step.options.includes("merge")))
  );
}
