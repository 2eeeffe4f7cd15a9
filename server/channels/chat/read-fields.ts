import { type ActionField, isNumber } from "../../engine/action-fields.ts";

type Fields = [name: string, field: ActionField][];

const NUMBER = String.raw`(-?[\d.]*\d)`;

/** Matches the field at the start of a text, and captures its value. */
function patternOf([name, field]: Fields[number]): string {
  if (field.type === "flag") return String.raw`(${field.word ?? name}|${name})\b`;
  if (field.operand) {
    // As in "3 runs".
    if (isNumber(field)) return `${NUMBER}(?: ${name}?)?`;
    return field.type === "step" ? String.raw`(\S+)` : "(.+)";
  }
  const key = name === "usd" ? String.raw`(?:usd=|\$)` : `${name}=`;
  return key + (isNumber(field) ? NUMBER : "(.+)");
}

/** Reads operands in their order, and then `name=value` and flags in any. Undefined where the text is anything else. */
export function readFields(fields: Fields, text: string): Record<string, unknown> | undefined {
  const values: Record<string, unknown> = {};
  let rest = text;
  function take(entry: Fields[number]): boolean {
    const [name, field] = entry;
    const [all, value] = new RegExp(`^${patternOf(entry)}\\s*`, "is").exec(rest) ?? [];
    if (all === undefined || name in values) return false;
    values[name] = field.type === "flag" ? true : isNumber(field) ? Number(value) : value;
    rest = rest.slice(all.length);
    return true;
  }
  for (const entry of fields) if (entry[1].operand) take(entry);
  while (fields.some((entry) => !entry[1].operand && take(entry)));
  for (const [name, { usual, optional }] of fields) {
    if (name in values) continue;
    if (usual !== undefined) values[name] = usual;
    else if (!optional) return undefined;
  }
  return /^[.!]?$/.test(rest) ? values : undefined;
}
