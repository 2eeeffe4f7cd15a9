import { z } from "zod";
import type { Path, Report } from "./problem.ts";
import { describeValue, quote, suggest } from "./wording.ts";

/** What a schema expects at one place in a file, as JSON Schema. Undefined where anything goes. */
export type Shape = z.core.JSONSchema.JSONSchema | undefined;

export function shapeOf(schema: z.ZodType): z.core.JSONSchema.JSONSchema {
  return z.toJSONSchema(schema, { io: "input", unrepresentable: "any" });
}

function choices(shape: Shape): NonNullable<Shape>[] {
  return shape ? ((shape.anyOf ?? shape.oneOf)?.flatMap(choices) ?? [shape]) : [];
}

export function shapeOfChild(shape: Shape, key: PropertyKey): Shape {
  for (const { items, properties = {}, additionalProperties } of choices(shape)) {
    const named = Object.hasOwn(properties, key) ? properties[String(key)] : additionalProperties;
    const child = typeof key === "number" ? items : named;
    if (typeof child === "object" && !Array.isArray(child)) return child;
  }
  return undefined;
}

/** True where text is expected, and this number, boolean or null is not. */
export function wantsText(shape: Shape, value: unknown): boolean {
  const types: unknown[] = choices(shape).flatMap((choice) => choice.type);
  return types.includes("string") && !types.includes(typeof value);
}

const typeNames: Record<string, string> = {
  string: "text",
  int: "a whole number",
  number: "a number",
  boolean: "true or false",
  array: "a list",
  object: "a map of keys and values",
  record: "a map of keys and values",
};

type Issue = z.core.$ZodIssue;

/** Parses the data, and reports each of the schema's complaints in words for whoever wrote the file. */
export function checkShape<T>(
  schema: z.ZodType<T>,
  shape: Shape,
  data: unknown,
  report: Report,
): T | undefined {
  const parsed = schema.safeParse(data, { reportInput: true, error: describeIssue });
  const reportIssue = (issue: Issue, base: Path): void => {
    const path = [...base, ...issue.path];
    if (issue.code === "unrecognized_keys") {
      const known = Object.keys(path.reduce(shapeOfChild, shape)?.properties ?? {});
      for (const key of issue.keys)
        report([...path, key], `unknown key ${quote(key)}${suggest(key, known)}`, "key");
      return;
    }
    if (issue.code === "invalid_key") {
      report(path, `${quote(String(path.at(-1)))} ${issue.issues[0]?.message}`, "key");
      return;
    }
    const fitting = issue.code === "invalid_union" ? issue.errors.find(fitsByType) : undefined;
    if (fitting) for (const inner of fitting) reportIssue(inner, path);
    else report(path, `${subject(path)} ${issue.message}`);
  };
  for (const issue of parsed.error?.issues ?? []) reportIssue(issue, []);
  return parsed.data;
}

function fitsByType(issues: Issue[]): boolean {
  return !issues.some((issue) => issue.code === "invalid_type" && issue.path.length === 0);
}

function subject(path: Path): string {
  const last = path.at(-1);
  if (last === undefined) return "the file";
  return typeof last === "number"
    ? `entry ${last + 1} of ${subject(path.slice(0, -1))}`
    : quote(String(last));
}

function describeIssue(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.input === undefined) return "is required";
  switch (issue.code) {
    case "invalid_type": {
      const whole = issue.expected === "number" && issue.inst instanceof z.ZodNumberFormat;
      // Text is not echoed, since in the settings it may be a secret.
      const found = typeof issue.input === "string" ? "text" : describeValue(issue.input);
      return `must be ${typeNames[whole ? "int" : issue.expected] ?? issue.expected}, but is ${found}`;
    }
    case "invalid_value":
      return `cannot be ${describeValue(issue.input).replace("the text ", "")}${suggest(String(issue.input), issue.values.map(String))}`;
    case "too_small":
      if (issue.origin === "string" || issue.origin === "array") {
        if (issue.minimum === 1) return "must not be empty";
        return `must have at least ${issue.minimum} ${issue.origin === "string" ? "characters" : "entries"}`;
      }
      return `must be ${issue.inclusive ? "at least" : "more than"} ${issue.minimum}`;
    case "too_big":
      return `must be at most ${issue.maximum}${issue.origin === "string" ? " characters long" : ""}`;
    default:
      return undefined;
  }
}
