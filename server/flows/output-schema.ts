import { Ajv, type ErrorObject, type Options, type Schema, type ValidateFunction } from "ajv";
import { Ajv2020 } from "ajv/dist/2020.js";
import addFormats from "ajv-formats";
import { LRUCache } from "lru-cache";
import { messageOf } from "../errors.ts";
import type { Json } from "./json.ts";
import { withinTimeLimit } from "./time-limit.ts";

const options: Options = {
  allErrors: true,
  strictTypes: false,
  strictTuples: false,
  allowMatchingProperties: true,
  ownProperties: true,
  logger: false,
};
const dialects: { draft7?: Ajv; current?: Ajv } = {};
const validators = new LRUCache<string, ValidateFunction>({ max: 500 });
const MAX_LISTED = 10;

function compile(schema: Json, text: string): ValidateFunction {
  const cached = validators.get(text);
  if (cached) return cached;
  const dialect = text.includes("json-schema.org/draft-07/schema") ? "draft7" : "current";
  dialects[dialect] ??= addFormats(dialect === "draft7" ? new Ajv(options) : new Ajv2020(options));
  const ajv = dialects[dialect];
  try {
    const validate = ajv.compile(schema as Schema);
    if ("$async" in validate) throw new Error('unknown keyword: "$async"');
    validators.set(text, validate);
    return validate;
  } finally {
    // Otherwise two flows whose schemas share an $id would clash.
    ajv.removeSchema();
  }
}

/** Why this is no usable JSON Schema, or null. `path` or an unknown `keyword` says where. */
export function outputSchemaProblem(
  schema: Json,
): { message: string; path: string[]; keyword?: string } | null {
  try {
    compile(schema, JSON.stringify(schema));
    return null;
  } catch (error) {
    const message = messageOf(error)
      .replace(/^strict mode: /, "")
      .slice(0, 200);
    const invalid = /^schema is invalid: data\/(\S+) (.*?)(, data|$)/.exec(message);
    if (!invalid) return { message, path: [], keyword: /^unknown keyword: "(.*)"/.exec(message)?.[1] };
    const [, pointer = "", complaint] = invalid;
    const path = pointer.split("/");
    const types = path.at(-1) === "type" ? ": object, array, string, number, integer, boolean or null" : "";
    return { message: `${path.join(".")} ${complaint}${types}`, path };
  }
}

/** How the value misses a step's `output` schema, or null when it meets it. */
export function checkOutput(schema: Json, value: Json): string | null {
  const text = JSON.stringify(schema);
  const validate = compile(schema, text);
  const maybeSlow = /"(pattern|patternProperties|uniqueItems|format|\$ref)"/.test(text);
  try {
    const met = maybeSlow ? withinTimeLimit(() => validate(value)) : validate(value);
    if (met === undefined) return "checking the result took too long; simplify the output schema";
    if (met) return null;
  } catch (error) {
    return `the result could not be checked against the output schema: ${messageOf(error)}`;
  }
  const errors = validate.errors ?? [];
  const more = errors.length > MAX_LISTED ? `; and ${errors.length - MAX_LISTED} more` : "";
  return errors.slice(0, MAX_LISTED).map(describeError).join("; ") + more;
}

function describeError({ instancePath, message, params }: ErrorObject): string {
  const detail = params.allowedValues ?? params.allowedValue ?? params.additionalProperty;
  const where = `result${instancePath.replaceAll("/", ".")}`;
  return `${where} ${message}${detail === undefined ? "" : `: ${JSON.stringify(detail)}`}`;
}
