import { Refusal } from "../errors.ts";
import type { Flow } from "./flow.ts";
import type { Json } from "./json.ts";

/** The keys of a step that may take their value from an argument. */
export const countKeys = ["max_runs", "parallel"] as const;

export const ONE_ARGUMENT = /^\{\{\s*args\.([A-Za-z][\w-]*)\s*\}\}$/;

export function argumentIn(value: unknown): string | undefined {
  return typeof value === "string" ? ONE_ARGUMENT.exec(value)?.[1] : undefined;
}

/** The flow as one flow run has it, with plain numbers, so that nothing later has to look them up. */
export function bindArguments(flow: Flow, args: Record<string, Json>): Flow {
  if (!flow.steps.some((step) => step.from_args)) return flow;
  const steps = flow.steps.map(({ ...step }) => {
    for (const key of countKeys) {
      const name = step.from_args?.[key];
      if (name === undefined) continue;
      const value = args[name] ?? flow.args[name]?.default;
      if (typeof value !== "number" || value < 1) throw new Refusal("invalid", `${name} must be at least 1`);
      step[key] = value;
    }
    return step;
  });
  return { ...flow, steps };
}
