import { asText } from "../text/as-text.ts";
import type { Json } from "./json.ts";
import type { Gate } from "./key-schemas.ts";
import type { Step } from "./step-kinds.ts";
import { withinTimeLimit } from "./time-limit.ts";

/** What the result fails of these gates, one sentence each. `command` gates are the runner's to check. */
export function failedGates(gates: readonly Gate[], result: Json): string[] {
  const text = asText(result);
  return gates.flatMap((gate) => failure(gate, text) ?? []);
}

export function gateCommands({ gates = [] }: Pick<Step, "gates"> = {}): string[] {
  return gates.flatMap((gate) => ("command" in gate ? [gate.command] : []));
}

function failure(gate: Gate, text: string): string | null {
  if ("command" in gate) return null;
  if ("contains" in gate) {
    return text.includes(gate.contains) ? null : `The result must contain ${JSON.stringify(gate.contains)}.`;
  }
  if ("matches" in gate) {
    const matched = withinTimeLimit(() => new RegExp(gate.matches).test(text));
    if (matched === undefined) return `Matching /${gate.matches}/ took too long; simplify the expression.`;
    return matched ? null : `The result must match /${gate.matches}/.`;
  }
  const { min_words = 0, max_words = Number.POSITIVE_INFINITY } = gate;
  const words = countWords(text);
  if (words < min_words) return `The result must have at least ${min_words} words, but has ${words}.`;
  return words > max_words ? `The result must have at most ${max_words} words, but has ${words}.` : null;
}

function countWords(text: string): number {
  const word = /\S+/g;
  let count = 0;
  while (word.test(text)) count++;
  return count;
}
