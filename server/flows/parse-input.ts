import { z } from "zod";
import { Refusal } from "../errors.ts";
import { describeBound, typeNames } from "./yaml/shape.ts";

const MAX_PROBLEMS = 50;

const jsonTypeNames: Record<string, string> = { ...typeNames, object: "an object", record: "an object" };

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
