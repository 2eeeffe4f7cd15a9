import { z } from "zod";
import { describeBound, typeNames } from "../../parse-input.ts";
import { describeValue, likelyName, quote, suggest } from "../../text/wording.ts";
import type { Path, Report } from "./problem.ts";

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

/** Whether the schema names this JSON Schema type here. False where anything goes. */
export function takes(shape: Shape, type: string): boolean {
  return choices(shape).some((choice) => [choice.type].flat().some((each) => each === type));
}

type Issue = z.core.$ZodIssue;

/** Parses the data, and reports each of the schema's complaints in words for whoever wrote the file. */
export function checkShape<T>(
  schema: z.ZodType<T>,
  shape: Shape,
  data: unknown,
  report: Report,
  hints?: ReadonlyMap<string, string>,
): T | undefined {
  const parsed = schema.safeParse(data, { reportInput: true, error: describeIssue });
  const issues = (parsed.error?.issues ?? []).flatMap(withinUnion);
  const unknownKeys = new Map<string, string[]>();
  for (const issue of issues)
    if (issue.code === "unrecognized_keys") unknownKeys.set(issue.path.join("."), issue.keys);
  // A required key that is only misspelt gets one error, not two.
  const isMisspelt = (path: Path) =>
    unknownKeys.get(path.slice(0, -1).join("."))?.some((key) => likelyName(key, [String(path.at(-1))]));

  for (const issue of issues) {
    const { path } = issue;
    if (issue.code === "unrecognized_keys") {
      const known = Object.keys(path.reduce(shapeOfChild, shape)?.properties ?? {});
      for (const key of issue.keys) {
        const advice = hints?.has(key) ? `; ${hints.get(key)}` : suggest(key, known);
        report([...path, key], `unknown key ${quote(key)}${advice}`, "key");
      }
    } else if (issue.code === "invalid_key") {
      report(path, `${subject(path)} ${issue.issues[0]?.message}`, "key");
    } else if (issue.input !== undefined || !isMisspelt(path)) {
      report(path, `${subject(path)} ${issue.message}`);
    }
  }
  return parsed.data;
}

/** Where the value has the type of one of a union's choices, that choice's complaints say the most. */
function withinUnion(issue: Issue): Issue[] {
  const fitting = issue.code === "invalid_union" ? issue.errors.find(fitsByType) : undefined;
  return fitting?.map((inner) => ({ ...inner, path: [...issue.path, ...inner.path] })) ?? [issue];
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
      return `must be ${typeNames[whole ? "int" : issue.expected] ?? issue.expected}, but is ${found}${adviceOn(issue)}`;
    }
    case "invalid_value": {
      const typed = typeof issue.input === "string" ? issue.input : "";
      return `cannot be ${typed ? quote(typed) : describeValue(issue.input)}${suggest(typed, issue.values.map(String))}`;
    }
    case "too_small":
    case "too_big":
      return describeBound(issue);
    default:
      return undefined;
  }
}

function adviceOn({ expected, input, inst }: z.core.$ZodRawIssue<z.core.$ZodIssueInvalidType>): string {
  if (inst instanceof z.ZodObject) return `; write it as in { ${Object.keys(inst.shape)[0]}: … }`;
  if (expected === "record" && Array.isArray(input))
    return '; start each entry with "NAME:" and not with "-"';
  const bracketed = expected === "string" && typeof input === "object" && input !== null;
  return bracketed ? "; put text that starts with [ or { in quotes" : "";
}
