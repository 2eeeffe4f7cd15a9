import { inspectExpression, inspectTemplate } from "./check/inspect-liquid.ts";
import type { Flow } from "./flow.ts";
import { perFlow } from "./per-flow.ts";
import { type Step, withInnerSteps } from "./step-kinds.ts";
import { templatesIn } from "./templates-in.ts";

/** What a step's templates read below `steps`. With no id, as in `steps[name]`, it could be any step. */
function readsOf(step: Step, keys?: string[]): { id?: string; field?: string }[] {
  return withInnerSteps(step)
    .flatMap(templatesIn)
    .filter(({ path }) => keys?.includes(String(path[0])) ?? true)
    .flatMap(
      ({ text, isExpression }) => (isExpression ? inspectExpression : inspectTemplate)(text).references,
    )
    .flatMap(({ names: [root, id, field] }) => (root === "steps" ? [{ id, field }] : []));
}

/** Whether these keys of a step can read anything of the step `id`. */
export function readsStep(step: Step, keys: string[], id: string): boolean {
  return readsOf(step, keys).some((read) => (read.id ?? id) === id);
}

const resultsRead = perFlow(({ steps }) => {
  const reads = steps.flatMap((step) => readsOf(step));
  return new Set(reads.filter(({ field = "result" }) => field === "result").map(({ id }) => id));
});

/** Whether any template or condition of the flow can read the step's result. */
export function isResultRead(flow: Flow, id: string): boolean {
  return resultsRead(flow).has(id) || resultsRead(flow).has(undefined);
}
