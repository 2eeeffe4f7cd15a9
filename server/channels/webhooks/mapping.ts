import { own } from "../../engine/state.ts";
import { messageOf, Refusal } from "../../errors.ts";
import { checkArguments, inspectArguments } from "../../flows/arguments.ts";
import { type Inspection, inspectExpression, inspectTemplate } from "../../flows/check/inspect-liquid.ts";
import type { Argument, Flow, Scope } from "../../flows/flow.ts";
import { valueFromText } from "../../flows/flow-command.ts";
import type { Json } from "../../flows/json.ts";
import { holds, isTemplate, renderText, renderValue } from "../../flows/templates.ts";

/** A template for each argument, and the condition under which a call starts the flow. */
export type Mapping = { args: Record<string, string>; condition: string | null };

type Received = { payload: Json; event: string | null };

const NAMES = ["payload", "event"];

function problemsIn(where: string, { problems, references }: Inspection): string[] {
  const unknown = references.flatMap(({ names: [name = ""] }) =>
    NAMES.includes(name) ? [] : `${name} does not exist; use ${NAMES.join(" or ")}`,
  );
  return [...problems.map(({ message }) => message), ...unknown].map((problem) => `${where}: ${problem}`);
}

/** Refuses what would fail for every payload. */
export function checkMapping(flow: Flow, { args, condition }: Mapping): void {
  const templates = Object.entries(args);
  const fixed = templates.map(([name, text]) => [
    name,
    isTemplate(text) ? text : fill(own(flow.args, name), text, empty),
  ]);
  const problems = [
    ...inspectArguments(flow, Object.fromEntries(fixed))
      .problems.filter(({ name, kind }) => kind !== "invalid" || !isTemplate(own(args, name ?? "") ?? ""))
      .map(({ message }) => message),
    ...templates.flatMap(([name, template]) => problemsIn(name, inspectTemplate(template))),
    ...(condition === null ? [] : problemsIn("The condition", inspectExpression(condition))),
  ];
  if (problems.length > 0) throw new Refusal("invalid", problems.join("\n"));
}

const empty: Scope = { flow_run: { id: 0, title: "" }, args: {}, steps: {} };

/** Text is read as the argument's type, but a payload's own text is never read as JSON. */
function fill(argument: Argument | undefined, template: string, scope: Scope): Json {
  const type = argument?.type ?? "string";
  if (type === "string") return renderText(template, scope);
  const value = renderValue(template, scope);
  if (typeof value !== "string" || (type === "json" && isTemplate(template))) return value;
  const read = valueFromText(type, value);
  return read === undefined ? value : read;
}

function rendering<Value>(work: () => Value): Value {
  try {
    return work();
  } catch (error) {
    throw new Refusal("invalid", messageOf(error));
  }
}

export function meetsCondition({ condition }: Mapping, received: Received): boolean {
  return condition === null || rendering(() => holds(condition, { ...empty, ...received }));
}

export function mapArguments(flow: Flow, { args }: Mapping, received: Received): Record<string, Json> {
  const filled = Object.entries(args).map(([name, template]) => [
    name,
    rendering(() => fill(own(flow.args, name), template, { ...empty, ...received })),
  ]);
  return checkArguments(flow, Object.fromEntries(filled));
}
