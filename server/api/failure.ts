import { TRPCError } from "@trpc/server";
import { z } from "zod";
import { type ErrorCode, errorStatus, Refusal } from "../errors.ts";

/** An error as a client may see it. */
export type Failure = { code: ErrorCode | "internal"; status: number; message: string };

const MAX_PROBLEMS = 50;

const typeNames: Record<string, string> = {
  int: "a whole number",
  number: "a number",
  string: "text",
  boolean: "true or false",
  array: "a list",
  object: "an object",
  record: "an object",
};

function describeIssue(issue: z.core.$ZodIssue): string {
  const field = z.core.toDotPath(issue.path) || "The input";
  if (/^(must|can) /.test(issue.message)) return `${field} ${issue.message}`;
  if (issue.code === "invalid_type") {
    if (issue.message.endsWith("received undefined")) return `${field} is required`;
    return `${field} must be ${typeNames[issue.expected] ?? issue.expected}`;
  }
  if (issue.code === "invalid_value") return `${field} must be one of ${issue.values.join(", ")}`;
  if (issue.code === "unrecognized_keys") return `${field} has no field named ${issue.keys.join(" or ")}`;
  if (issue.code === "too_small" && issue.origin === "string" && issue.minimum === 1) {
    return `${field} must not be empty`;
  }
  if (issue.code === "too_small" && issue.origin === "number") {
    return `${field} must be ${issue.inclusive ? "at least" : "more than"} ${issue.minimum}`;
  }
  if (issue.code === "too_big" && issue.origin === "number") {
    return `${field} must be ${issue.inclusive ? "at most" : "less than"} ${issue.maximum}`;
  }
  return issue.path.length > 0 ? `${field}: ${issue.message}` : issue.message;
}

/** All the problems of an input, in one refusal. */
export function invalidInput({ issues }: z.ZodError): Refusal {
  const problems = issues.slice(0, MAX_PROBLEMS).map(describeIssue);
  if (issues.length > MAX_PROBLEMS) problems.push(`and ${issues.length - MAX_PROBLEMS} more`);
  return new Refusal("invalid", problems.join("; "));
}

function refusalOf(error: unknown): Refusal | undefined {
  if (error instanceof Refusal) return error;
  if (!(error instanceof TRPCError)) return undefined;
  if (error.cause instanceof Refusal) return error.cause;
  if (error.code === "INTERNAL_SERVER_ERROR") return undefined;
  if (error.cause instanceof z.ZodError) return invalidInput(error.cause);
  return new Refusal(error.code === "NOT_FOUND" ? "not_found" : "invalid", error.message);
}

/** Only a refusal's message is written for users. Any other may hold paths or SQL, so it stays in the log. */
export function failureOf(error: unknown): Failure {
  const refusal = refusalOf(error);
  return refusal
    ? { code: refusal.code, status: errorStatus[refusal.code], message: refusal.message }
    : { code: "internal", status: 500, message: "Something went wrong in the server. Its log says what." };
}
