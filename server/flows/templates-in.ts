import type { Json } from "./json.ts";
import { kindNamedIn, stepKinds } from "./step-kinds.ts";
import { isTemplate } from "./templates.ts";
import type { Path } from "./yaml/problem.ts";

/** `path` starts at the step. `perItem` is whether it is filled for each item of a `for_each`. */
export type StepTemplate = { path: Path; text: string; isExpression: boolean; perItem: boolean };

/** The templates and expressions of a step, checked or as the file has it, without those of steps inside it. */
export function templatesIn(step: object): StepTemplate[] {
  const entry = step as Record<string, Json | undefined>;
  const found: StepTemplate[] = [];
  function addTemplates(value: Json | undefined, path: Path, perItem: boolean): void {
    if (typeof value === "string" && isTemplate(value))
      found.push({ path, text: value, isExpression: false, perItem });
    if (typeof value !== "object" || value === null) return;
    for (const [key, item] of Array.isArray(value) ? value.entries() : Object.entries(value))
      addTemplates(item, [...path, key], perItem);
  }
  function addExpression(text: unknown, path: Path): void {
    if (typeof text === "string" && text.trim())
      found.push({ path, text, isExpression: true, perItem: false });
  }

  const kind = kindNamedIn(entry);
  // A step whose kind is misspelt has its other errors shown too.
  const kinds = kind ? [stepKinds[kind]] : Object.values(stepKinds);
  for (const key of new Set(kinds.flatMap((each) => each.templates(entry))))
    addTemplates(entry[key], [key], true);
  addTemplates(entry.summary, ["summary"], false);
  addExpression(entry.if, ["if"]);
  if (Array.isArray(entry.for_each)) addTemplates(entry.for_each, ["for_each"], false);
  else addExpression(entry.for_each, ["for_each"]);
  if (Array.isArray(entry.next))
    for (const [index, route] of entry.next.entries())
      addExpression((route as { when?: unknown } | null)?.when, ["next", index, "when"]);
  return found;
}
