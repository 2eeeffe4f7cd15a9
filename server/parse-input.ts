import { z } from "zod";
import { Refusal } from "./errors.ts";

const MAX_PROBLEMS = 50;

export const typeNames: Record<string, string> = {
  string: "text",
  int: "a whole number",
  number: "a number",
  boolean: "true or false",
  array: "a list",
  object: "a map of keys and values",
  record: "a map of keys and values",
};

const jsonTypeNames: Record<string, string> = { ...typeNames, object: "an object", record: "an object" };

type Bound = { origin: string; inclusive?: boolean } & (
  | { code: "too_small"; minimum: number | bigint }
  | { code: "too_big"; maximum: number | bigint }
);

export function describeBound(issue: Bound): string {
  const unit = { string: "characters", array: "entries" }[issue.origin];
  if (issue.code === "too_big") {
    if (unit) return `can have at most ${issue.maximum} ${unit}`;
    return `must be ${issue.inclusive === false ? "less than" : "at most"} ${issue.maximum}`;
  }
  if (unit) return issue.minimum === 1 ? "must not be empty" : `must have at least ${issue.minimum} ${unit}`;
  return `must be ${issue.inclusive ? "at least" : "more than"} ${issue.minimum}`;
}

function describeIssue(issue: z.core.$ZodIssue): string {
  const field = z.core.toDotPath(issue.path) || "The input";
  if (/^(must|can) /.test(issue.message)) return `${field} ${issue.message}`;
  if (issue.code === "invalid_type") {
    if (issue.message.endsWith("received undefined")) return `${field} is required`;
    return `${field} must be ${jsonTypeNames[issue.expected] ?? issue.expected}`;
  }
  if (issue.code === "invalid_value") return `${field} must be one of ${issue.values.join(", ")}`;
  if (issue.code === "unrecognized_keys") return `${field} has no field named ${issue.keys.join(" or ")}`;
  if (issue.code === "too_small" || issue.code === "too_big") return `${field} ${describeBound(issue)}`;
  return issue.path.length > 0 ? `${field}: ${issue.message}` : issue.message;
}

/** All the problems of an input, in one refusal. */
export function invalidInput({ issues }: z.ZodError): Refusal {
  const problems = issues.slice(0, MAX_PROBLEMS).map(describeIssue);
  if (issues.length > MAX_PROBLEMS) problems.push(`and ${issues.length - MAX_PROBLEMS} more`);
  return new Refusal("invalid", problems.join("; "));
}

export function parseInput<Value>(schema: z.ZodType<Value>, input: unknown): Value {
  const { data, error } = schema.safeParse(input);
  if (error) throw invalidInput(error);
  return data;
}
