import { formatLimit, limits } from "../limits.ts";
import { asText } from "../text/as-text.ts";
import { failedGates } from "./gates.ts";
import type { Json } from "./json.ts";
import { checkOutput } from "./output-schema.ts";
import type { Step } from "./step-kinds.ts";

export const RESULT_TOO_LARGE = `the result is over the limit of ${formatLimit(limits.result)}`;

export type Checks = Pick<Step, "output" | "gates">;

/** The checks that need no process. */
export function resultProblem({ output, gates }: Checks, result: Json): string | undefined {
  // Much deeper, and it could be parsed but overflow the stack whenever it is stored or sent.
  if (!nestsWithin(result, limits.resultDepth))
    return `the result is nested over ${limits.resultDepth} levels deep`;
  if (Buffer.byteLength(asText(result)) > limits.result) return RESULT_TOO_LARGE;
  const mismatch = output === undefined ? null : checkOutput(output, result);
  if (mismatch) return `the result does not meet the step's output schema: ${mismatch}`;
  const failed = gates ? failedGates(gates, result) : [];
  return failed.length > 0 ? `the result did not pass its gates: ${failed.join(" ")}` : undefined;
}

function nestsWithin(value: Json, depth: number): boolean {
  if (typeof value !== "object" || value === null) return true;
  return depth > 0 && Object.values(value).every((item) => nestsWithin(item, depth - 1));
}
