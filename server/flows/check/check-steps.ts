import { z } from "zod";
import { messageOf } from "../../errors.ts";
import { likelyName, quote, suggest } from "../../text/wording.ts";
import { argumentIn, countKeys } from "../bind-arguments.ts";
import { NAME, NAME_RULE, stepSchema } from "../flow-schema.ts";
import type { Json } from "../json.ts";
import { operations } from "../operations.ts";
import { outputSchemaProblem } from "../output-schema.ts";
import { type StepKind, stepKinds } from "../step-kinds.ts";
import { isTemplate } from "../templates.ts";
import type { Path } from "../yaml/problem.ts";
import { checkShape } from "../yaml/shape.ts";
import { type Draft, type DraftStep, entriesOf, listedIn } from "./draft.ts";

const RESERVED = ["end", "fail", "orchestrator"];
const kinds = Object.keys(stepKinds) as StepKind[];
const stepKeys = Object.keys(stepSchema.shape);

export function checkStep(draft: Draft, step: DraftStep): void {
  const { id, path } = step;
  if (RESERVED.includes(id))
    draft.error(path, `${quote(id)} is reserved for routes; give the step another id`, "key");
  else if (!NAME.test(id)) draft.error(path, `the step id ${quote(id)} ${NAME_RULE}`, "key");
  if (step.isMap) checkKind(draft, step);
  checkUsefulKeys(draft, step);
  checkCounts(draft, step);
  checkRoutes(draft, step);
  checkGates(draft, step);
  checkOutputSchema(draft, step);
  checkInputs(draft, step);
}

function checkKind({ error }: Draft, { id, path, entry }: DraftStep): void {
  const keys = Object.keys(entry);
  const [kind, ...others] = keys.filter((key) => Object.hasOwn(stepKinds, key));
  if (kind === undefined) {
    // A misspelt kind has its own error already.
    if (keys.some((key) => [...kinds, "prompt_file"].includes(likelyName(key, stepKeys) ?? ""))) return;
    error(path, `step ${quote(id)} needs one of ${kinds.join(", ")}`, "key");
    return;
  }
  for (const other of others) {
    error([...path, other], `a step has one kind, but this one has both "${kind}" and "${other}"`, "key");
  }
  for (const key of keys) {
    const takers = kinds.filter((taker) => key !== taker && Object.hasOwn(stepKinds[taker].keys, key));
    if (takers.length === 0 || takers.some((taker) => keys.includes(taker))) continue;
    const instead = kind === "run" && key === "with" ? '; did you mean "env"?' : "";
    error(
      [...path, key],
      `"${key}" is for ${takers.join(" and ")} steps, not for this ${kind} step${instead}`,
      "key",
    );
  }
}

/** Refuses keys that are valid elsewhere, but could have no effect here. */
function checkUsefulKeys({ error, warn }: Draft, { path, entry }: DraftStep): void {
  const { ask, prompt, options, for_each, together, timeout } = entry;
  const refuse = (key: string, why: string) =>
    entry[key] !== undefined && error([...path, key], `"${key}" ${why}`, "key");
  if (for_each === undefined) refuse("parallel", 'needs a "for_each" beside it');
  if ((for_each ?? together) === undefined)
    refuse("allow_failures", 'needs a "for_each" or a "together" beside it');
  if (together === entriesOf(together) && Object.keys(entriesOf(together)).length === 0)
    refuse("together", "needs at least one step");
  const isMap = options === entriesOf(options);
  if (prompt !== undefined && !isMap)
    refuse("options", "of a prompt step must be a map, as in {effort: high}");
  if (ask === undefined) return;
  if (isMap) refuse("options", "of a question must be a list, such as [yes, no]");
  refuse("retries", "has no effect on a question; to ask again after a time-out, name this step in on_fail");
  if ((timeout ?? for_each) === undefined && entry.on_fail !== undefined)
    warn(
      [...path, "on_fail"],
      'a question fails only when its "timeout" passes, and this one has none',
      "key",
    );
}

function checkCounts({ args, error }: Draft, { path, entry }: DraftStep): void {
  for (const key of countKeys) {
    const name = argumentIn(entry[key]);
    if (name === undefined) continue;
    const { type, required, default: usual } = entriesOf(args[name]);
    const at = [...path, key];
    if (!Object.hasOwn(args, name))
      error(at, `args.${name} is not declared${suggest(name, Object.keys(args))}`);
    else if (type !== "int") error(at, `"${key}" takes args.${name}, so that must have type: int`);
    else if (usual === undefined ? required !== true : Number(usual) < 1) {
      error(at, `"${key}" takes args.${name}, so that must be required, or have a default of at least 1`);
    }
  }
}

function checkRoutes({ steps, error }: Draft, step: DraftStep): void {
  const checkTarget = (to: Json | undefined, path: Path) => {
    if (typeof to !== "string" || !to.trim() || RESERVED.includes(to) || Object.hasOwn(steps, to)) return;
    error(path, `there is no step ${quote(to)}${suggest(to, [...Object.keys(steps), ...RESERVED])}`);
  };
  for (const key of ["next", "on_fail"]) checkTarget(step.entry[key], [...step.path, key]);
  const routes = listedIn(step, "next");
  for (const [index, { path, entry }] of routes.entries()) {
    checkTarget(entry.to, [...path, "to"]);
    const last = index === routes.length - 1;
    if (last && entry.when !== undefined) {
      error(
        [...path, "when"],
        'the last route must have no "when"; add one such as {to: end} below it',
        "key",
      );
    } else if (!last && Object.keys(entry).every((key) => key === "to")) {
      error(path, 'only the last route may have no "when"; those below this one could never be taken');
    }
  }
}

function checkGates({ error }: Draft, step: DraftStep): void {
  for (const { path, entry } of listedIn(step, "gates")) {
    const { contains, matches, command, min_words, max_words } = entry;
    const checks = [contains, matches, command, min_words ?? max_words].filter(
      (check) => check !== undefined,
    );
    if (command !== undefined && step.entry.ask !== undefined)
      error(
        [...path, "command"],
        "no command can check an answer; check it in a run step after this one",
        "key",
      );
    if (checks.length > 1) error(path, "a gate makes one check; give each its own entry in the list");
    if (Object.keys(entry).length === 0)
      error(path, "a gate needs contains, matches, min_words, max_words or command");
    if (typeof min_words === "number" && typeof max_words === "number" && min_words > max_words) {
      error([...path, "min_words"], '"min_words" is more than "max_words"');
    }
    try {
      if (typeof matches === "string") new RegExp(matches);
    } catch (problem) {
      error(
        [...path, "matches"],
        `"matches" is not a valid regular expression: ${messageOf(problem).split(": ").at(-1)}`,
      );
    }
  }
}

function checkOutputSchema({ error }: Draft, { path, entry: { output, ask } }: DraftStep): void {
  if (output === undefined) return;
  const at = [...path, "output"];
  if (output !== entriesOf(output)) {
    error(at, '"output" must be a JSON Schema, such as {type: object}');
    return;
  }
  if (ask !== undefined && ![entriesOf(output).type ?? "string"].flat().includes("string"))
    error([...at, "type"], "an answer is always text, so its type must be string");
  const problem = outputSchemaProblem(output);
  if (problem === null) return;
  const inside = problem.keyword === undefined ? problem.path : (pathToKey(output, problem.keyword) ?? []);
  error(
    [...at, ...inside],
    `"output" is not a valid JSON Schema: ${problem.message}`,
    problem.keyword ? "key" : "value",
  );
}

function pathToKey(value: Json, wanted: string): string[] | undefined {
  if (typeof value !== "object" || value === null) return undefined;
  for (const [key, item] of Object.entries(value)) {
    const below = key === wanted ? [] : pathToKey(item, wanted);
    if (below) return [key, ...below];
  }
  return undefined;
}

function checkInputs({ error, warn }: Draft, { path, entry }: DraftStep): void {
  const [name, operation] = Object.entries(operations).find(([known]) => known === entry.uses) ?? [];
  if (!operation) return;
  const inputs: Record<string, z.ZodType> = operation.inputs.shape;
  const given = entriesOf(entry.with);
  for (const key of Object.keys(given)) {
    if (Object.hasOwn(inputs, key)) continue;
    error(
      [...path, "with", key],
      `${name} takes no ${quote(key)}${suggest(key, Object.keys(inputs))}`,
      "key",
    );
  }
  for (const [key, schema] of Object.entries(inputs)) {
    if (schema.safeParse(undefined).success || Object.hasOwn(given, key)) continue;
    error([...path, entry.with === undefined ? "uses" : "with"], `${name} needs "${key}" in "with"`, "key");
  }
  // A template's value is known only when the step runs.
  const fixed = Object.entries(given).filter(
    ([, value]) => value !== null && !isTemplate(JSON.stringify(value)),
  );
  checkShape(z.object(inputs).partial(), undefined, Object.fromEntries(fixed), (inside, message) =>
    warn([...path, "with", ...inside], message),
  );
}
