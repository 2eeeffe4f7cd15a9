import { findStep } from "../flows/find-step.ts";
import type { Flow, Scope } from "../flows/flow.ts";
import { own, type State } from "./state.ts";
import { titleOf } from "./title.ts";

/** What the templates of a flow run can read. A step's entry is made only when a template asks for it. */
export function scopeOf(
  flow: Flow,
  state: Pick<State, "id" | "title" | "args" | "steps" | "outcomes">,
): Scope {
  const { id, steps, outcomes } = state;
  const args: Scope["args"] = {};
  for (const name in flow.args) args[name] = own(state.args, name) ?? null;
  const has = (step: string | symbol): step is string => typeof step === "string" && !!findStep(flow, step);
  const entryOf = (step: string): Scope["steps"][string] => {
    const { result = null, error = null, note = null } = outcomes.get(step) ?? {};
    return { runs: steps.get(step)?.runs ?? 0, result, error, note };
  };
  const entries = new Proxy<Scope["steps"]>(
    {},
    {
      get: (target, step) => (has(step) ? entryOf(step) : Reflect.get(target, step)),
      has: (_, step) => has(step),
      ownKeys: () => flow.steps.map((step) => step.id),
      getOwnPropertyDescriptor: (_, step) =>
        has(step) ? { value: entryOf(step), enumerable: true, configurable: true } : undefined,
    },
  );
  const flow_run = {
    id,
    get title() {
      return titleOf({ flow, state });
    },
  };
  return { flow_run, args, steps: entries };
}
