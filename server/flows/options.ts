import { describeValue } from "../text/wording.ts";
import type { Scope } from "./flow.ts";
import type { StepOf } from "./step-kinds.ts";
import { renderValue } from "./templates.ts";

const MAX_OPTIONS = 1000;

/** The only answers that an `ask` step takes. An expression that gives null or no items leaves the answer free. */
export function optionsOf({ options }: StepOf<"ask">, scope: () => Scope): string[] | undefined {
  if (typeof options !== "string") return options;
  const list = renderValue(options.trim(), scope()) ?? [];
  if (!Array.isArray(list)) throw new Error(`options must give a list, but gave ${describeValue(list)}`);
  if (list.length > MAX_OPTIONS) throw new Error(`a question can have at most ${MAX_OPTIONS} options`);
  const texts = list.map((option) => {
    if (typeof option !== "object" && String(option).trim()) return String(option);
    throw new Error(`each option must be text, but one is ${describeValue(option)}`);
  });
  return texts.length > 0 ? [...new Set(texts)] : undefined;
}
