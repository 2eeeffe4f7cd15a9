"use client";

import clsx from "clsx";
import { ChevronDown } from "lucide-react";
import { type ComponentProps, createContext, type KeyboardEvent, type ReactNode, use, useId } from "react";

const FieldContext = createContext<
  Pick<ComponentProps<"input">, "id" | `aria-${"describedby" | "invalid" | "required"}`>
>({});

type FieldProps = {
  label: ReactNode;
  hint?: ReactNode;
  error?: ReactNode;
  required?: boolean;
  /** A small button at the end of the label's line. */
  action?: ReactNode;
  className?: string;
  children: ReactNode;
};

/** Gives the one control inside it a label, a hint and an error. */
export function Field({ label, hint, error, required, action, className, children }: FieldProps) {
  const id = useId();
  const control = {
    id,
    "aria-describedby": hint || error ? `${id}-about` : undefined,
    "aria-invalid": error ? true : undefined,
    "aria-required": required,
  };
  return (
    <div className={clsx("flex min-w-0 flex-col gap-1.5", className)}>
      <div className="flex items-baseline font-medium wrap-anywhere">
        <label htmlFor={id}>{label}</label>
        {required && (
          <span aria-hidden className="ml-1.5 shrink-0 text-xs font-normal text-muted">
            required
          </span>
        )}
        {action}
      </div>
      <FieldContext value={control}>{children}</FieldContext>
      {(hint || error) && (
        <div id={`${id}-about`} className="text-xs text-muted">
          <InlineError>{error}</InlineError>
          {hint}
        </div>
      )}
    </div>
  );
}

export function InlineError({ children }: { children?: ReactNode }) {
  if (!children) return null;
  return (
    <p role="alert" className="whitespace-pre-wrap text-xs text-danger wrap-anywhere">
      {children}
    </p>
  );
}

// Below 16 px, a phone zooms in on a field that gets the focus.
const control =
  "min-h-8 w-full min-w-0 rounded-md border border-line-strong bg-surface px-2.5 text-ink placeholder:text-muted focus-visible:-outline-offset-1 disabled:opacity-50 aria-invalid:border-danger touch:min-h-11 touch:text-[max(16px,1rem)]";

/** Whether the key only steers an input method. Safari ends the composition first, and tells by the code 229. */
export function isComposing(event: KeyboardEvent): boolean {
  return event.nativeEvent.isComposing || event.keyCode === 229;
}

/** For a control whose text must stay as it is typed: a name, a path, a secret. */
export const verbatim = { autoCapitalize: "off", autoComplete: "off", autoCorrect: "off", spellCheck: false };

export function Input({ className, ...rest }: ComponentProps<"input">) {
  return <input className={clsx(control, className)} {...use(FieldContext)} {...rest} />;
}

/** Grows with its text. Enter starts a line; with Ctrl or ⌘ it sends the form. */
export function Textarea({ className, onKeyDown, ...rest }: ComponentProps<"textarea">) {
  return (
    <textarea
      className={clsx(
        control,
        "field-sizing-content max-h-[40dvh] py-1.5 touch:py-2.5",
        rest.rows !== 1 && "min-h-16!",
        className,
      )}
      onKeyDown={(event) => {
        onKeyDown?.(event);
        if (event.key !== "Enter" || !(event.metaKey || event.ctrlKey) || isComposing(event)) return;
        event.preventDefault();
        event.currentTarget.form?.requestSubmit();
      }}
      {...use(FieldContext)}
      {...rest}
    />
  );
}

/** A value and its label, or one text that is both. */
export type Option = string | readonly [value: string | number, label: string];

/** The browser's own. `options` follow any `<option>` children, and `className` sizes it. */
export function Select({
  options = [],
  className,
  children,
  ...rest
}: ComponentProps<"select"> & { options?: Option[] }) {
  const labels = new Map(options.map((option) => (typeof option === "string" ? [option, option] : option)));
  return (
    <span className={clsx("relative block min-w-0", className)}>
      <select className={clsx(control, "appearance-none truncate pr-7")} {...use(FieldContext)} {...rest}>
        {children}
        {[...labels].map(([value, label]) => (
          <option key={value} value={value}>
            {label}
          </option>
        ))}
      </select>
      <ChevronDown className="pointer-events-none absolute top-1/2 right-2 size-3.5 -translate-y-1/2 text-muted" />
    </span>
  );
}

export function Checkbox({ label, className, ...rest }: ComponentProps<"input"> & { label: ReactNode }) {
  return (
    <label className={clsx("flex min-h-6 cursor-pointer items-center gap-2 touch:min-h-11", className)}>
      <input type="checkbox" className="size-4 shrink-0 accent-ink" {...rest} />
      <span className="min-w-0 wrap-anywhere">{label}</span>
    </label>
  );
}
