import type { Flow, Scope } from "../../flows/flow.ts";
import type { Json } from "../../flows/json.ts";
import { innerSteps, type Step, stepKinds } from "../../flows/step-kinds.ts";
import { holds, isTemplate, renderValue } from "../../flows/templates.ts";

/**
 * The flow of a child that runs one step of its parent's: an item of `for_each`, or a step inside `together`.
 * The parent fills in the step's templates and hands the values over as arguments, so a child needs nothing of its
 * parent's, and values still go in once.
 */
export function oneStepFlow(
  parent: Flow,
  step: Step,
  scope: Scope,
): { flow: Flow; args: Record<string, Json> } {
  const values: Json[] = [];
  const handOver = (value: Json) => `{{ args._values[${values.push(value) - 1}] }}`;

  function fill(each: Step): Step {
    const runs = each.if === undefined || holds(each.if, scope);
    // The templates of a skipped step may read what its condition rules out.
    const replace = (value: Json): Json => {
      if (typeof value === "string")
        return isTemplate(value) ? handOver(runs ? renderValue(value, scope) : null) : value;
      if (typeof value !== "object" || value === null) return value;
      if (Array.isArray(value)) return value.map(replace);
      return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, replace(item)]));
    };
    const filled: Record<string, unknown> = { ...each, if: each.if && handOver(runs) };
    for (const key of stepKinds[each.kind].templates(filled)) filled[key] = replace(filled[key] as Json);
    if (each.kind === "together")
      filled.together = Object.fromEntries(innerSteps(each).map((inner) => [inner.id, fill(inner)]));
    return filled as Step;
  }

  const { description, agent, model, options, propose } = parent;
  const args = { ...(scope.item !== undefined && { item: scope.item }), _values: values };
  const declared = Object.keys(args).map((name) => [name, { type: "json", required: true }]);
  const steps = [fill(step)];
  return {
    flow: { description, args: Object.fromEntries(declared), agent, model, options, propose, steps },
    args,
  };
}
