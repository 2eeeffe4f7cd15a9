import { quote, suggest } from "../../text/wording.ts";
import type { Json } from "../json.ts";
import { templatesIn } from "../templates-in.ts";
import type { Path } from "../yaml/problem.ts";
import { type Draft, type DraftStep, entriesOf, listedIn } from "./draft.ts";
import { type Inspection, inspectExpression, inspectTemplate } from "./inspect-liquid.ts";

const STEP_FIELDS = ["result", "error", "note", "runs"];
const LIQUID_FIELDS = ["size", "first", "last"];

/** Finds `{{ args.x }}`, and leaves Docker's `{{ .Name }}` and the like alone. */
const OUR_TEMPLATE =
  /\{[{%](?:[^}]{0,200}?[^\w.$}])?(?:(?:args|steps|flow_run)[.[]|(?:args|steps|item)\s*(?:\||-?\}\})|item[.[])/;

export function checkTemplates(draft: Draft, step: DraftStep): void {
  const { path, entry } = step;
  for (const template of templatesIn(entry)) {
    const inspection = (template.isExpression ? inspectExpression : inspectTemplate)(template.text);
    const hasItem = step.outer
      ? step.outer.entry.for_each !== undefined
      : template.perItem && entry.for_each !== undefined;
    reportInspection(draft, [...path, ...template.path], inspection, hasItem);
  }
  const refuseTemplate = (value: Json | undefined, at: Path, message: string): void => {
    const offset = typeof value === "string" ? value.search(OUR_TEMPLATE) : -1;
    if (offset >= 0) draft.error(at, message, offset);
  };

  const advice = 'pass the value through env or stdin, as in env: {TASK: "{{ args.task }}"}, and use "$TASK"';
  refuseTemplate(entry.run, [...path, "run"], `"run" is never templated; ${advice}`);
  for (const [index, option] of (Array.isArray(entry.options) ? entry.options : []).entries()) {
    refuseTemplate(
      option,
      [...path, "options", index],
      'an option is never templated; give the whole list, as in options: "{{ args.choices }}"',
    );
  }
  for (const part of [...listedIn(step, "gates"), ...listedIn(step, "session_rules")]) {
    for (const [key, value] of Object.entries(part.entry)) {
      refuseTemplate(value, [...part.path, key], `${quote(key)} is never templated`);
    }
  }
}

function reportInspection(
  draft: Draft,
  path: Path,
  { references, problems }: Inspection,
  hasItem: boolean,
): void {
  for (const { message, offset } of problems) draft.error(path, message, offset);
  for (const { names, offset, comparedWith } of references) {
    const problem = undeclared(draft, names, hasItem);
    if (problem) draft.error(path, problem, offset);
    const doubt = problem ? undefined : (neverThere(draft, names) ?? neverEqual(draft, names, comparedWith));
    if (doubt) draft.warn(path, doubt, offset);
  }
}

function undeclared(
  { args, steps }: Draft,
  [root = "", name, field]: string[],
  hasItem: boolean,
): string | undefined {
  if (root === "item") {
    return hasItem ? undefined : '"item" exists only in the templates of a step that has for_each';
  }
  if (root === "flow_run")
    return ["id", "title"].includes(name ?? "id")
      ? undefined
      : `flow_run has no ${quote(name ?? "")}; it has only id and title`;
  if (root !== "args" && root !== "steps") {
    if (Object.hasOwn(args, root)) return `unknown name ${quote(root)}; did you mean args.${root}?`;
    if (Object.hasOwn(steps, root)) return `unknown name ${quote(root)}; did you mean steps.${root}?`;
    return `unknown name ${quote(root)}; names start with args, steps or flow_run, and text goes in quotes`;
  }
  if (name === undefined) return undefined;
  const declared = root === "args" ? args : steps;
  if (!Object.hasOwn(declared, name)) {
    return `${root}.${name.slice(0, 70)} is not declared${suggest(name, Object.keys(declared))}`;
  }
  if (root === "args" || field === undefined || STEP_FIELDS.includes(field)) return undefined;
  return `steps.${name} has no ${quote(field)}${suggest(field, STEP_FIELDS)}`;
}

/** In a condition, a key that a result can never have is silently false. */
function neverThere({ steps }: Draft, [root, id = "", field, key]: string[]): string | undefined {
  if (root !== "steps" || field !== "result" || key === undefined || LIQUID_FIELDS.includes(key))
    return undefined;
  const { set, together, run, output, for_each } = entriesOf(steps[id]);
  if (for_each !== undefined) return undefined;
  if (run !== undefined && output === undefined) {
    return `steps.${id}.result is text, and has no ${quote(key)}; give that step an output schema to read JSON`;
  }
  if (together !== undefined && !Object.hasOwn(entriesOf(together), key))
    return `steps.${id} runs no step ${quote(key)}`;
  if (set === undefined || Object.hasOwn(entriesOf(set), key)) return undefined;
  return `steps.${id} sets no ${quote(key)}`;
}

function neverEqual({ steps }: Draft, names: string[], literal?: string | number): string | undefined {
  const [root, id = "", field] = names;
  if (root !== "steps" || field !== "result" || names.length > 3 || literal === undefined) return undefined;
  const { run, ask, options, output, for_each } = entriesOf(steps[id]);
  if ((run ?? ask) === undefined || (output ?? for_each) !== undefined) return undefined;
  if (typeof literal === "number") {
    return `steps.${id}.result is text, and never equals the number ${literal}; compare it with "${literal}"`;
  }
  if (!Array.isArray(options) || options.includes(literal)) return undefined;
  return `${quote(literal)} is not among the options of step "${id}"`;
}
