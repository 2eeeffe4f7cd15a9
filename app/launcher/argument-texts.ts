import { messageOf } from "@/server/errors.ts";
import { inspectArguments } from "@/server/flows/arguments.ts";
import type { Flow } from "@/server/flows/flow.ts";
import { valueFromText } from "@/server/flows/flow-command.ts";
import type { Json } from "@/server/flows/json.ts";

/** A form's text for each argument. */
export type Texts = Record<string, string>;

export function textIn(texts: Texts, name: string): string | undefined {
  return Object.hasOwn(texts, name) ? texts[name] : undefined;
}

export function textsOf(declared: Flow["args"], values: Record<string, Json | undefined>): Texts {
  return Object.fromEntries(
    Object.entries(values).flatMap(([name, value]) => {
      if (value === undefined || !Object.hasOwn(declared, name)) return [];
      const type = declared[name]?.type;
      if (type === "json") return [[name, JSON.stringify(value, null, 2)]];
      return value === null ? [] : [[name, String(value)]];
    }),
  );
}

export function defaultTexts(declared: Flow["args"]): Texts {
  const defaults = Object.entries(declared).map(([name, { type, required, default: value }]) => [
    name,
    // A box that must be answered and is not ticked says no.
    value === undefined && type === "bool" && required ? false : value,
  ]);
  return textsOf(declared, Object.fromEntries(defaults));
}

/** The values that a form's texts stand for, and each field's problem. The name "" has those of the whole. */
export function readArguments(
  declared: Flow["args"],
  texts: Texts,
): { args: Record<string, Json>; errors: Texts } {
  const given = new Map<string, Json>();
  const errors = new Map<string, string>();
  for (const [name, { type, required, default: usual }] of Object.entries(declared)) {
    const text = textIn(texts, name) ?? "";
    // Emptying a text that has a default means no text, and not that default again.
    const emptied = type === "string" && !required && usual !== undefined;
    if (!text.trim() && !emptied) continue;
    try {
      const value = valueFromText(type, text);
      if (value === undefined) errors.set(name, `${name} must be JSON, such as ["a", "b"] or "text"`);
      else given.set(name, value);
    } catch (error) {
      errors.set(name, `${name}: ${messageOf(error)}`);
    }
  }
  const { args, problems } = inspectArguments({ args: declared }, Object.fromEntries(given));
  for (const { name, message } of problems) if (!errors.has(name ?? "")) errors.set(name ?? "", message);
  return { args, errors: Object.fromEntries(errors) };
}
