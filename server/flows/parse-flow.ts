import { formatLimit, limits } from "../limits.ts";
import { buildFlow } from "./build-flow.ts";
import type { Flow } from "./flow.ts";
import { flowJsonSchema, flowSchema } from "./flow-schema.ts";
import { inFileOrder, type Problem, type Report } from "./problem.ts";
import { checkShape } from "./shape.ts";
import { YamlFile } from "./yaml-file.ts";

export type { Problem };

/** `flow` is null exactly when there are errors. */
export type ParsedFlow = { flow: Flow | null; errors: Problem[]; warnings: Problem[] };

export const TOO_LARGE = `the file is larger than ${formatLimit(limits.flowFile)}`;

const shape = flowJsonSchema();

export function refusedFile(message: string): ParsedFlow {
  return { flow: null, errors: [{ line: 1, column: 1, message }], warnings: [] };
}

export function parseFlow(source: string): ParsedFlow {
  if (Buffer.byteLength(source) > limits.flowFile) return refusedFile(TOO_LARGE);
  const file = new YamlFile(source, shape);
  const errors = [...file.problems];
  const report: Report = (...where) => errors.push(file.problemAt(...where));
  const entries = file.data === undefined ? undefined : checkShape(flowSchema, shape, file.data, report);
  if (!entries || errors.length > 0) return { flow: null, errors: inFileOrder(errors), warnings: [] };
  return { flow: buildFlow(entries), errors, warnings: [] };
}
