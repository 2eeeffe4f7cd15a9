import clsx from "clsx";
import { type ChangeEvent, type KeyboardEvent, useEffect, useRef, useState } from "react";
import { type ActionField, isNumber } from "@/server/engine/action-fields.ts";
import type { Action, ActionName } from "@/server/engine/actions.ts";
import { actions, describeAction } from "@/server/engine/actions.ts";
import { effectOf } from "@/server/engine/waits.ts";
import type { NeedsYou } from "@/server/flow-runs/views.ts";
import type { Budget } from "@/server/flows/flow.ts";
import { AttachField } from "../attachments/attach-field";
import type { Attaching } from "../attachments/use-attachments";
import { Button } from "../ui/button";
import { Field, Input, isComposing, type Option, Select, Textarea } from "../ui/field";
import { capitalize } from "../ui/format";
import {
  type Draft,
  defaultFields,
  fieldsInUse,
  formFieldsOf,
  isText,
  optionsOf,
  overspent,
  readForm,
} from "./action-draft";
import type { Acting } from "./use-act";

type Props = {
  wait: NeedsYou;
  form: ActionName;
  draft: Draft;
  draftName: string;
  /** A field, or true for the first. False for a draft that comes back after a reload. */
  focus: string | boolean;
  acting: Acting;
  attaching?: Attaching;
  onChange(draft: Draft): void;
};

function submitLabel(form: ActionName, action: Action | undefined): string {
  if (form === "answer") return "Send answer";
  if (!action) return "Send";
  // Text is in plain view above the button.
  const texts = formFieldsOf(form)
    .filter(([, { type }]) => type === "text")
    .map(([name]) => [name, ""]);
  return capitalize(describeAction({ ...action, ...Object.fromEntries(texts) }));
}

export function ActionForm({ wait, form, draft, draftName, focus, acting, attaching, onChange }: Props) {
  const ref = useRef<HTMLFormElement>(null);
  const [tried, setTried] = useState(false);
  const own = Object.entries(draft.fields ?? {}).filter(([name]) => isText(form, name, wait));
  const typed = { ...draft.filled, ...Object.fromEntries(own) };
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
    onChange({ ...draft, form: null });
  }

  function onKeyDown(event: KeyboardEvent) {
    if (event.key === "Escape" && !isComposing(event)) close();
  }

  const amounts: Record<string, unknown> = action ?? {};
  const { detail } = wait;
  const inUse = fieldsInUse(form, fields, wait);
  const raisesBudget = form === "more_budget" && detail?.type === "budget";
  const fallsShort =
    raisesBudget && action && inUse.some(([name]) => Number(amounts[name] ?? 0) < overspent(wait, name));
  const shown = inUse.filter(([name]) => {
    if (raisesBudget) return detail.limit[name as keyof Budget] !== undefined || Boolean(typed[name]);
    // A typed answer can say it all, so only an option needs a remark.
    return form !== "answer" || name !== "note" || wait.strict || hadNote || typed.note;
  });

  function control([name, field]: [string, ActionField]) {
    const part = isText(form, name, wait) ? "fields" : "filled";
    const bound = {
      name,
      value: fields[name] ?? "",
      onChange: ({ target }: ChangeEvent<{ value: string }>) =>
        onChange({ ...draft, [part]: { ...draft[part], [name]: target.value } }),
    };
    const steps = wait.steps?.map(({ id }): Option => [id, id === "end" ? "End as done" : id]) ?? [];
    const options = field.type === "step" ? steps : optionsOf(form, name, wait);
    return (
      <Field
        key={name}
        label={field.optional && !isNumber(field) ? `${field.label} (optional)` : field.label}
        className={isNumber(field) ? "max-w-40 flex-1" : "min-w-0 basis-full"}
        hint={name === "note" && wait.strict && "It also goes along when you press an option above."}
        error={tried ? errors[name] : undefined}
      >
        {options ? (
          <Select options={options} {...bound}>
            <option value="">Choose…</option>
          </Select>
        ) : isNumber(field) ? (
          <Input inputMode={field.type === "whole" ? "numeric" : "decimal"} autoComplete="off" {...bound} />
        ) : (
          <Textarea {...bound} />
        )}
      </Field>
    );
  }

  return (
    <form
      ref={ref}
      data-draft={draftName}
      aria-label={actions[form].label}
      className="flex scroll-my-3 flex-col gap-2.5 border-t pt-2.5"
      onKeyDown={onKeyDown}
      {...attaching?.target}
      onSubmit={(event) => {
        event.preventDefault();
        setTried(true);
        if (action) void acting.act({ action, from: "form" });
      }}
    >
      <div className="flex flex-wrap gap-x-2 gap-y-2.5">{shown.map(control)}</div>
      {attaching && <AttachField attaching={attaching} />}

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
