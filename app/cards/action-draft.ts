import type { Action, ActionName } from "@/server/engine/actions.ts";
import type { NeedsYou } from "@/server/flow-runs/views.ts";
import type { Budget } from "@/server/flows/flow.ts";

export const formFields = {
  answer: ["answer", "note"],
  more_runs: ["runs"],
  go_to: ["step", "answer"],
  more_budget: ["usd", "tokens", "minutes"],
} as const;

export type FormAction = keyof typeof formFields;
export type FieldName = (typeof formFields)[FormAction][number];
export type Fields = Partial<Record<FieldName, string>>;

/** The open form, and what has been typed. Closing a form keeps its text. */
export type Draft = { form: FormAction | null; fields: Fields };

export const hasForm = (action: ActionName): action is FormAction => action in formFields;

/** The reader's own words in the open form. Where the answer must be an option, it is none of them. */
export function typedIn(draft: Draft | null, strict: boolean): string[] {
  const { answer = "", note = "" } = draft?.form ? draft.fields : {};
  return (strict ? [note] : [answer, note]).filter((text) => text.trim());
}

/** The form's fields, filled in from a proposal. */
export function draftOf(action: Action): Fields {
  const values: Partial<Record<FieldName | "action", unknown>> = action;
  const names = hasForm(action.action) ? formFields[action.action] : [];
  return Object.fromEntries(names.map((name) => [name, String(values[name] ?? "")]));
}

/** How far a part of the budget is past its limit. A raise must be larger, or the flow run waits again. */
export function overspent({ detail }: NeedsYou, part: keyof Budget): number {
  return detail?.type === "budget" ? (detail.spent[part] ?? 0) - (detail.limit[part] ?? Infinity) : 0;
}

/** What a form starts with: one more run, or as much budget again as has run out, and enough to go on. */
export function defaultFields(wait: NeedsYou): Fields {
  const { over = [], limit = {} } = wait.detail?.type === "budget" ? wait.detail : {};
  const again = over.map((part) => {
    const [usual, past] = [limit[part] ?? 0, overspent(wait, part)];
    return [part, String(Number((past < usual ? usual : past + usual).toFixed(4)))];
  });
  return { runs: "1", ...Object.fromEntries(again) };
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

/** The action that a form's fields spell, or else what is wrong with them. */
export function readForm(
  form: FormAction,
  fields: Fields,
  wait: NeedsYou,
): { action?: Action; errors: Fields } {
  const given = (name: FieldName) => (fields[name]?.trim() ? fields[name] : undefined);
  const answer = form === "answer" && wait.strict ? given("answer") : trimmed(given("answer"));
  switch (form) {
    case "answer":
      if (wait.strict && !wait.options?.includes(answer ?? ""))
        return { errors: { answer: "Choose an answer." } };
      if (!answer) return { errors: { answer: "Type an answer." } };
      return { action: { action: form, answer, note: given("note") }, errors: {} };
    case "more_runs": {
      const runs = readNumber(fields.runs ?? "", true);
      if (!runs || runs > 1000) return { errors: { runs: "Give a whole number from 1 to 1,000." } };
      return { action: { action: form, runs }, errors: {} };
    }
    case "go_to": {
      const step = given("step");
      if (!step) return { errors: { step: "Choose a step." } };
      return {
        action: { action: form, step, answer: takesAnswer(wait, step) ? answer : undefined },
        errors: {},
      };
    }
    case "more_budget": {
      const action: Action = { action: form };
      const errors: Fields = {};
      const typed = formFields[form].filter(given);
      for (const part of typed) {
        const amount = readNumber(fields[part] ?? "", part === "tokens");
        if (amount) action[part] = amount;
        else
          errors[part] =
            part === "tokens" ? "Give a whole number above 0." : "Give a number above 0, such as 2.50.";
      }
      if (typed.length === 0) for (const part of formFields[form]) errors[part] = "Give an amount.";
      return Object.keys(errors).length > 0 ? { errors } : { action, errors };
    }
  }
}
