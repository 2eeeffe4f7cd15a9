import { type ActionField, isNumber } from "@/server/engine/action-fields.ts";
import {
  type Action,
  type ActionName,
  actionNames,
  actions,
  fieldsOf,
  mainFieldsOf,
} from "@/server/engine/actions.ts";
import type { NeedsYou } from "@/server/flow-runs/views.ts";
import type { Budget } from "@/server/flows/flow.ts";

/** What has been typed, by field name. */
export type Fields = Partial<Record<string, string>>;

/** Closing a form keeps its text. */
export type Draft = {
  form?: ActionName | null;
  /** The reader's own words. */
  fields?: Fields;
  /** Choices, amounts, and text that a button put there and nobody has edited. */
  filled?: Fields;
};

/** Whether its button opens a form, and does not act at once. */
export const opensForm = (action: ActionName) => mainFieldsOf(action).length > 0;

/** Flags are not in a form: they have buttons of their own. */
export const formFieldsOf = (action: ActionName) =>
  fieldsOf(action).filter(([, { type }]) => type !== "flag");

const allFields = actionNames.flatMap(formFieldsOf);

export const isText = (form: ActionName, name: string, wait: NeedsYou) =>
  actions[form].fields[name]?.type === "text" && !optionsOf(form, name, wait);

const joined = (...texts: (string | undefined)[]) => texts.filter((text) => text?.trim()).join("\n\n");

/** Opens a form with these values. Where the reader has typed, a value goes below their words. */
export function filledIn(draft: Draft | null, form: ActionName, values: Fields, wait: NeedsYou): Draft {
  const fields = { ...draft?.fields };
  for (const [name, value = ""] of Object.entries(values)) {
    const typed = fields[name];
    if (!typed?.trim()) delete fields[name];
    else if (isText(form, name, wait) && !typed.includes(value)) fields[name] = joined(typed, value);
  }
  return { form, fields, filled: { ...draft?.filled, ...values } };
}

/** Adds to an answer's note. No other action has one. */
export function withNote(action: Action, ...texts: (string | undefined)[]): Action {
  return action.action === "answer" && joined(...texts)
    ? { ...action, note: joined(action.note, ...texts) }
    : action;
}

/** The action with the typed text that it can take along, and the part of the draft that is sent with it. */
export function withTyped(action: Action, draft: Draft | null, takesAlong: boolean, inAction: string[]) {
  const typed = Object.entries(draft?.fields ?? {});
  const values: unknown[] = Object.values(action);
  // Another form may have a field of the same name, such as the answer that goes with Go to.
  const isIn = (name: string, text: string) =>
    values.includes(text) || (inAction.includes(name) && String(Object(action)[name]).includes(text.trim()));
  const rest = typed.filter(([name, text]) => text?.trim() && !isIn(name, text));
  const left = takesAlong ? [] : rest;
  // A remark that the open form shows goes along too, whoever wrote it.
  const shown = draft?.form === "answer" && draft.fields?.note === undefined ? draft.filled?.note : undefined;
  const more = [values.includes(shown) ? "" : shown, ...rest.map(([, text]) => text)];
  return {
    action: takesAlong ? withNote(action, ...more) : action,
    sent: draft && { ...draft, fields: Object.fromEntries(typed.filter((entry) => !left.includes(entry))) },
    leaves: left.length > 0,
  };
}

/** The form's fields, filled in from a proposal. */
export function draftOf(action: Action): Fields {
  const values: Record<string, unknown> = action;
  return Object.fromEntries(formFieldsOf(action.action).map(([name]) => [name, String(values[name] ?? "")]));
}

/** How far a part of the budget is past its limit. A raise must be larger, or the flow run waits again. */
export function overspent({ detail }: NeedsYou, name: string): number {
  const part = name as keyof Budget;
  return detail?.type === "budget" ? (detail.spent[part] ?? 0) - (detail.limit[part] ?? Infinity) : 0;
}

/** What a form starts with: the usual values, and as much budget again as has run out, enough to go on. */
export function defaultFields(wait: NeedsYou): Fields {
  const { over = [], limit = {} } = wait.detail?.type === "budget" ? wait.detail : {};
  const again = over.map((part) => {
    const [usual, past] = [limit[part] ?? 0, overspent(wait, part)];
    return [part, String(Number((past < usual ? usual : past + usual).toFixed(4)))];
  });
  const usual = allFields.flatMap(([name, { usual }]) =>
    usual === undefined ? [] : [[name, String(usual)]],
  );
  return Object.fromEntries([...usual, ...again]);
}

export function takesAnswer(wait: NeedsYou, step: string | undefined): boolean {
  return wait.steps?.find(({ id }) => id === step)?.takes_answer ?? false;
}

/** Null for no number. A phone's keypad may offer only a comma, but "1,000" could mean either. */
function readNumber(text: string, whole: boolean): number | null {
  const plain = whole ? text.replace(/[,\s](?=\d{3}\b)/g, "") : text.replace(/,(?=\d{1,2}\s*$)/, ".");
  const fits = (whole ? /^\d{1,15}$/ : /^\d{0,15}\.?\d{1,20}$/).test(plain.trim());
  return fits && Number(plain) > 0 ? Number(plain) : null;
}

/** A phone's keyboard adds spaces. Only the indentation of several lines can mean something. */
const trimmed = (text?: string) => (text?.trim().includes("\n") ? text.trimEnd() : text?.trim());

/** An answer beside a step is only for a step that takes one. */
export function fieldsInUse(form: ActionName, fields: Fields, wait: NeedsYou) {
  const [step] = formFieldsOf(form).find(([, { type }]) => type === "step") ?? [];
  return formFieldsOf(form).filter(([name]) => name !== "answer" || !step || takesAnswer(wait, fields[step]));
}

/** The options that a field's value must be one of. */
export const optionsOf = (form: ActionName, name: string, wait: NeedsYou) =>
  form === "answer" && name === "answer" && wait.strict ? (wait.options ?? []) : undefined;

type Read = { value?: string | number; error?: string };

function readField(name: string, field: ActionField, text: string, options?: string[]): Read {
  if (options) return options.includes(text) ? { value: text } : { error: "Choose an answer." };
  if (field.optional && !text.trim()) return {};
  if (field.type === "step") return text ? { value: text } : { error: "Choose a step." };
  if (!isNumber(field)) {
    if (text.trim()) return { value: field.blank ? text : trimmed(text) };
    return { error: name === "answer" ? "Type an answer." : "Fill this in." };
  }
  const value = readNumber(text, field.type === "whole");
  if (value && value <= (field.max ?? Infinity)) return { value };
  if (field.type === "amount") return { error: "Give a number above 0, such as 2.50." };
  return {
    error: `Give a whole number ${field.max ? `from 1 to ${field.max.toLocaleString("en-US")}` : "above 0"}.`,
  };
}

/** The action that a form's fields spell, or else what is wrong with them. */
export function readForm(
  form: ActionName,
  fields: Fields,
  wait: NeedsYou,
): { action?: Action; errors: Fields } {
  const values: Record<string, unknown> = {};
  const errors: Fields = {};
  for (const [name, field] of fieldsInUse(form, fields, wait)) {
    const { value, error } = readField(name, field, fields[name] ?? "", optionsOf(form, name, wait));
    if (error) errors[name] = error;
    else if (value !== undefined) values[name] = value;
  }
  // Amounts that are each optional still need one of them.
  if (Object.keys({ ...values, ...errors }).length === 0)
    for (const [name] of mainFieldsOf(form)) errors[name] = "Give an amount.";
  return Object.keys(errors).length > 0
    ? { errors }
    : { action: { ...values, action: form } as Action, errors };
}
