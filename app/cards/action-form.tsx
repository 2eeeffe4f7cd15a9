import clsx from "clsx";
import { type ChangeEvent, type KeyboardEvent, useEffect, useRef, useState } from "react";
import type { Action } from "@/server/engine/actions.ts";
import { actions, describeAction } from "@/server/engine/actions.ts";
import { effectOf } from "@/server/engine/waits.ts";
import type { NeedsYou } from "@/server/flow-runs/views.ts";
import type { Budget } from "@/server/flows/flow.ts";
import { Button } from "../ui/button";
import { Field, Input, isComposing, type Option, Select, Textarea } from "../ui/field";
import { capitalize } from "../ui/format";
import {
  type Draft,
  defaultFields,
  type FieldName,
  type Fields,
  type FormAction,
  formFields,
  overspent,
  readForm,
  takesAnswer,
} from "./action-draft";
import type { Acting } from "./use-act";

type Props = {
  wait: NeedsYou;
  form: FormAction;
  fields: Fields;
  /** A field, or true for the first. False for a draft that comes back after a reload. */
  focus: FieldName | boolean;
  acting: Acting;
  onChange(draft: Draft): void;
};

function submitLabel(form: FormAction, action: Action | undefined): string {
  if (form === "answer") return "Send answer";
  if (!action) return "Send";
  return capitalize(describeAction(action.action === "go_to" ? { ...action, answer: undefined } : action));
}

export function ActionForm({ wait, form, fields: typed, focus, acting, onChange }: Props) {
  const ref = useRef<HTMLFormElement>(null);
  const [tried, setTried] = useState(false);
  const [hadNote] = useState(Boolean(typed.note));
  const fields = { ...defaultFields(wait), ...typed };
  const { action, errors } = readForm(form, fields, wait);

  useEffect(() => {
    const element = ref.current;
    const reveal = () =>
      element?.contains(document.activeElement) && element.scrollIntoView({ block: "nearest" });
    if (focus) {
      const first = element?.querySelector<HTMLElement>(focus === true ? "[name]" : `[name=${focus}]`);
      first?.focus();
      if (first instanceof HTMLInputElement) first.select();
      if (first instanceof HTMLTextAreaElement) first.selectionStart = first.value.length;
      reveal();
    }
    // The phone's keyboard has opened.
    visualViewport?.addEventListener("resize", reveal);
    return () => visualViewport?.removeEventListener("resize", reveal);
  }, [focus]);

  function close() {
    ref.current?.closest<HTMLElement>("[data-card]")?.focus();
    onChange({ form: null, fields: typed });
  }

  function onKeyDown(event: KeyboardEvent) {
    if (event.key === "Escape" && !isComposing(event)) close();
  }

  const fallsShort =
    action?.action === "more_budget" &&
    formFields.more_budget.some((part) => (action[part] ?? 0) < overspent(wait, part));
  const about = (name: FieldName) => ({ error: tried ? errors[name] : undefined });
  const bind = (name: FieldName) => ({
    name,
    value: fields[name] ?? "",
    onChange: ({ target }: ChangeEvent<{ value: string }>) =>
      onChange({ form, fields: { ...typed, [name]: target.value } }),
  });
  const choices = (name: FieldName, values: Option[]) => (
    <Select options={values} {...bind(name)}>
      <option value="">Choose…</option>
    </Select>
  );
  const binds = (part: keyof Budget) =>
    wait.detail?.type === "budget" && (wait.detail.limit[part] !== undefined || Boolean(typed[part]));
  const amount = (name: FieldName, label: string, inputMode: "numeric" | "decimal") => (
    <Field label={label} className="max-w-40 flex-1" {...about(name)}>
      <Input inputMode={inputMode} autoComplete="off" {...bind(name)} />
    </Field>
  );

  return (
    <form
      ref={ref}
      aria-label={actions[form].label}
      className="flex scroll-my-3 flex-col gap-2.5 border-t pt-2.5"
      onKeyDown={onKeyDown}
      onSubmit={(event) => {
        event.preventDefault();
        setTried(true);
        if (action) void acting.act({ action, from: "form" });
      }}
    >
      {form === "answer" && (
        <Field label="Your answer" {...about("answer")}>
          {wait.strict ? choices("answer", wait.options ?? []) : <Textarea {...bind("answer")} />}
        </Field>
      )}
      {form === "answer" && (wait.strict || hadNote) && (
        <Field
          label="Remark (optional)"
          hint={wait.strict && "It also goes along when you press an option above."}
        >
          <Textarea {...bind("note")} />
        </Field>
      )}
      {form === "more_runs" && amount("runs", "Runs to add", "numeric")}
      {form === "go_to" && (
        <Field label="Step" {...about("step")}>
          {choices(
            "step",
            wait.steps?.map(({ id }): Option => [id, id === "end" ? "End as done" : id]) ?? [],
          )}
        </Field>
      )}
      {form === "go_to" && takesAnswer(wait, fields.step) && (
        <Field label="Your answer (optional)">
          <Textarea {...bind("answer")} />
        </Field>
      )}
      {form === "more_budget" && (
        <div className="flex gap-2">
          {binds("usd") && amount("usd", "Dollars", "decimal")}
          {binds("tokens") && amount("tokens", "Tokens", "numeric")}
          {binds("minutes") && amount("minutes", "Minutes", "decimal")}
        </div>
      )}

      <div className="flex flex-wrap items-center gap-1.5">
        <Button type="submit" variant="primary" className="wrap-anywhere" busy={acting.busy === "form"}>
          {submitLabel(form, action)}
        </Button>
        <Button variant="ghost" onClick={close}>
          Cancel
        </Button>
        <span
          className={clsx("text-xs wrap-anywhere md:ml-auto", fallsShort ? "text-warning" : "text-muted")}
        >
          {fallsShort ? "More than that is already spent, so it would wait again" : effectOf(form, wait)}.
        </span>
      </div>
    </form>
  );
}
