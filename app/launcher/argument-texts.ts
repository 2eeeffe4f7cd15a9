import { messageOf } from "@/server/errors.ts";
import { inspectArguments } from "@/server/flows/arguments.ts";
import type { Flow } from "@/server/flows/flow.ts";
import { valueFromText } from "@/server/flows/flow-command.ts";
import type { Json } from "@/server/flows/json.ts";

/** A form's text for each argument that a person has set. The others follow the flow's file. */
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
  const defaults = Object.entries(declared).map(([name, argument]) => [name, argument.default]);
  return textsOf(declared, Object.fromEntries(defaults));
}

/** The texts of those values that differ from their defaults. */
export function textsBesideDefaults(declared: Flow["args"], values: Record<string, Json | undefined>): Texts {
  const defaults = defaultTexts(declared);
  const texts = Object.entries(textsOf(declared, values));
  return Object.fromEntries(texts.filter(([name, text]) => text !== textIn(defaults, name)));
}

/**
 * The values that a form's texts stand for, without the defaults, and each field's problem.
 * The name "" has the problems of the whole.
 */
export function readArguments(
  declared: Flow["args"],
  texts: Texts,
): { args: Record<string, Json>; errors: Texts } {
  const given = new Map<string, Json>();
  const errors = new Map<string, string>();
  for (const [name, { type, required, default: usual }] of Object.entries(declared)) {
    // A box that looks off is false, whether or not it was ever ticked.
    const text = textIn(texts, name) ?? (type === "bool" && usual === undefined ? "false" : undefined);
    if (text === undefined) continue;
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
  const args = Object.fromEntries(given);
  const { problems } = inspectArguments({ args: declared }, args);
  for (const { name, message } of problems) if (!errors.has(name ?? "")) errors.set(name ?? "", message);
  return { args, errors: Object.fromEntries(errors) };
}
