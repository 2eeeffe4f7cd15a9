import { scopeOf } from "../../engine/scope.ts";
import { messageOf, Refusal } from "../../errors.ts";
import { type RunnableFlow, runnableFlow } from "../../flow-runs/start-flow-run.ts";
import { trialName } from "../../flow-runs/trials.ts";
import { checkArguments } from "../../flows/arguments.ts";
import type { Json } from "../../flows/json.ts";
import { innerSteps, type Step } from "../../flows/step-kinds.ts";
import { evaluate, renderValue } from "../../flows/templates.ts";
import { projectOf } from "../../projects/projects.ts";
import type { Core } from "../../store/core.ts";
import { type FlowRun, isTrial } from "../../store/flow-run.ts";
import { describeValue } from "../../text/wording.ts";
import { oneStepFlow } from "./one-step-flow.ts";

export type Child = { runnable: Omit<RunnableFlow, "scope">; args: Record<string, Json> };

/** One entry for each child of a step: the items of `for_each`, the names in `together`, or else one null. */
export function itemsOf({ flow, state }: FlowRun, step: Step): Json[] {
  const { for_each } = step;
  if (for_each === undefined) return step.kind === "together" ? Object.keys(step.together) : [null];
  const scope = scopeOf(flow, state);
  const items = asRefusal(() =>
    typeof for_each === "string" ? evaluate(for_each, scope) : renderValue(for_each, scope),
  );
  if (Array.isArray(items)) return items;
  const advice = typeof items === "string" ? '; for its lines, add | split: "\\n"' : "";
  throw new Refusal("invalid", `for_each must give a list, but gave ${describeValue(items)}${advice}`);
}

/** The flow that a `flow` step names, as its file stands now. */
export async function namedFlow(core: Core, parent: FlowRun, step: Step) {
  if (step.kind !== "flow") return undefined;
  const runnable = runnableFlow(core, await projectOf(core, parent), step.flow);
  return isTrial(parent) ? { ...runnable, name: trialName(runnable.name) } : runnable;
}

/** Returns the function that makes the child for each of `itemsOf`. */
export async function childMaker(core: Core, parent: FlowRun, step: Step): Promise<(item: Json) => Child> {
  const named = await namedFlow(core, parent, step);
  const source = named?.source ?? (await core.flowRuns.copies.source(parent.flowHash));
  const { for_each, parallel, summary, ready, if: condition, allow_failures, from_args, ...own } = step;

  function childFor(item: Json): Child {
    const scope = { ...scopeOf(parent.flow, parent.state), item: for_each === undefined ? undefined : item };
    if (named && "with" in step)
      return { runnable: named, args: checkArguments(named.flow, renderValue(step.with, scope)) };
    const inner = for_each === undefined ? innerSteps(step).find(({ id }) => id === item) : undefined;
    // Without `on_fail`, a child that fails has its own card, and can be retried alone.
    const only = { ...(inner ?? own), next: [{ to: "end" }], on_fail: step.on_fail && "fail" } as Step;
    const { flow, args } = oneStepFlow(parent.flow, only, scope);
    const name = [parent.name, step.id, inner?.id].filter(Boolean).join("/");
    return { runnable: { name, source, flow }, args };
  }

  return (item) => {
    const { runnable, args } = asRefusal(() => childFor(item));
    const mayFail = allow_failures || parent.flow.may_fail;
    return {
      args,
      runnable: mayFail ? { ...runnable, flow: { ...runnable.flow, may_fail: true } } : runnable,
    };
  };
}

/** Tells a fault of the flow, which fails the step, from one of the database, which is tried again. */
function asRefusal<Value>(fill: () => Value): Value {
  try {
    return fill();
  } catch (error) {
    throw new Refusal("invalid", messageOf(error));
  }
}
