import { Refusal } from "../errors.ts";
import { byteLength, formatLimit, limits } from "../limits.ts";
import { describeValue, quote, suggest } from "../text/wording.ts";
import type { Argument, Flow } from "./flow.ts";
import type { Json } from "./json.ts";

/** `name` is null for a problem of the arguments as a whole. */
export type ArgumentProblem = {
  name: string | null;
  kind: "missing" | "unknown" | "invalid" | "too_large";
  message: string;
};

const MAX_DEPTH = 64;

const types: Record<Argument["type"], { wanted: string; fits: (value: unknown) => boolean }> = {
  string: { wanted: "text", fits: (value) => typeof value === "string" },
  int: { wanted: "a whole number", fits: Number.isSafeInteger },
  number: { wanted: "a number", fits: Number.isFinite },
  bool: { wanted: "true or false", fits: (value) => typeof value === "boolean" },
  json: { wanted: `JSON, at most ${MAX_DEPTH} levels deep`, fits: (value) => isJson(value, MAX_DEPTH) },
};

function isJson(value: unknown, depth: number): boolean {
  if (value === null || typeof value === "string" || typeof value === "boolean") return true;
  if (typeof value !== "object") return Number.isFinite(value);
  return depth > 0 && Object.values(value).every((item) => isJson(item, depth - 1));
}

/** What keeps a value from being an argument of this type. The message starts with "must" or "is". */
export function valueProblem(type: Argument["type"], value: unknown): Omit<ArgumentProblem, "name"> | null {
  if (!types[type].fits(value)) {
    return { kind: "invalid", message: `must be ${types[type].wanted}, but is ${describeValue(value)}` };
  }
  if (byteLength(value) <= limits.argument) return null;
  return { kind: "too_large", message: `is larger than ${formatLimit(limits.argument)}` };
}

/** The arguments with their defaults, and all that is wrong with them. Nothing is coerced. */
export function inspectArguments(
  flow: Pick<Flow, "args">,
  given: unknown,
): { args: Record<string, Json>; problems: ArgumentProblem[] } {
  const args: Record<string, Json> = {};
  const problems: ArgumentProblem[] = [];
  if (typeof (given ?? {}) !== "object" || Array.isArray(given)) {
    const message = `args must be a map of names to values, but is ${describeValue(given)}`;
    return { args, problems: [{ name: null, kind: "invalid", message }] };
  }
  const values = new Map(Object.entries(given ?? {}));
  for (const name of values.keys()) {
    if (Object.hasOwn(flow.args, name)) continue;
    const message = `unknown argument ${quote(name)}${suggest(name, Object.keys(flow.args))}`;
    problems.push({ name, kind: "unknown", message });
  }
  for (const [name, argument] of Object.entries(flow.args)) {
    const supplied = values.get(name);
    // An absent argument is null in templates, so a parent that passes it on leaves it absent.
    const absent = supplied === undefined || (supplied === null && argument.type !== "json");
    const value = absent ? argument.default : supplied;
    if (value === undefined) {
      if (argument.required) problems.push({ name, kind: "missing", message: `${name} is required` });
      continue;
    }
    const problem = valueProblem(argument.type, value);
    if (problem) problems.push({ name, kind: problem.kind, message: `${name} ${problem.message}` });
    else args[name] = value;
  }
  if (Object.values(args).reduce((sum: number, value) => sum + byteLength(value), 0) > limits.allArguments) {
    const message = `the arguments together are larger than ${formatLimit(limits.allArguments)}`;
    problems.push({ name: null, kind: "too_large", message });
  }
  return { args, problems };
}

export function checkArguments(flow: Pick<Flow, "args">, given: unknown): Record<string, Json> {
  const { args, problems } = inspectArguments(flow, given);
  if (problems.length === 0) return args;
  const code = problems.some((problem) => problem.kind === "too_large") ? "too_large" : "invalid";
  throw new Refusal(code, problems.map((problem) => problem.message).join("\n"));
}
