import { isDeepStrictEqual } from "node:util";
import { findStep } from "../flows/find-step.ts";
import type { Flow } from "../flows/flow.ts";
import type { Json } from "../flows/json.ts";
import { type Step, stepKinds } from "../flows/step-kinds.ts";

/** `step` is null for a key of the flow itself. A value is undefined where that side lacks the field. */
export type FieldChange = {
  step: string | null;
  field: string;
  before: Json | undefined;
  after: Json | undefined;
};

/** The fields in which two versions of a step differ, by their names in the file. */
export function stepChanges(before: Step | undefined, after: Step | undefined): FieldChange[] {
  return changes(after?.id ?? before?.id ?? null, fieldsOf(before), fieldsOf(after));
}

export function flowChanges(before: Flow, after: Flow): FieldChange[] {
  const own = ({ steps, ...rest }: Flow) => ({ ...rest, "first step": steps[0]?.id });
  const ids = new Set([...before.steps, ...after.steps].map(({ id }) => id));
  return [
    ...changes(null, own(before), own(after)),
    ...[...ids].flatMap((id) => stepChanges(findStep(before, id), findStep(after, id))),
  ];
}

function fieldsOf(step: Step | undefined): object {
  if (!step) return {};
  const { id, kind, skip_to, timeout_ms, from_args = {}, ...fields } = step;
  // A block in YAML ends with a line break, which means nothing to an agent or a shell.
  const texts = Object.entries(fields).map(([name, value]) => [
    name,
    typeof value === "string" && name !== "stdin" ? value.trimEnd() : value,
  ]);
  const counts = Object.entries(from_args).map(([name, argument]) => [name, `{{ args.${argument} }}`]);
  const { child_timeout_ms, wait_timeout_ms, ...named } = Object.fromEntries([...texts, ...counts]);
  const hasTimeout = !stepKinds[kind].ownTimeout || child_timeout_ms || wait_timeout_ms;
  return { ...named, timeout: hasTimeout ? `${timeout_ms / 1000}s` : undefined };
}

function changes(step: string | null, before: object, after: object): FieldChange[] {
  // Through JSON, so that a stored flow equals a freshly parsed one.
  const [old, now]: Record<string, Json>[] = JSON.parse(JSON.stringify([before, after]));
  return Object.keys({ ...old, ...now })
    .map((field) => ({ step, field, before: old?.[field], after: now?.[field] }))
    .filter((change) => !isDeepStrictEqual(change.before, change.after));
}
