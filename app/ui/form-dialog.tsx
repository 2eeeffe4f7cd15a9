import type { ComponentProps, ReactNode, Ref } from "react";
import { Button } from "./button";
import { Dialog, DialogActions } from "./dialog";
import { InlineError } from "./field";

/** Returns the trimmed text of the control with that name. */
export type FieldText = (name: string) => string;

/** The part of a mutation that a form shows. */
export type Saving = { isPending: boolean; error: { message: string } | null };

type FormProps = Pick<ComponentProps<"form">, "onPaste" | "onDrop" | "onDragOver"> & {
  /** The words on the button that sends it. */
  action: string;
  saving: Saving;
  onSubmit(field: FieldText): void;
  onClose(): void;
  disabled?: boolean;
  /** A further button, before Cancel. */
  also?: ReactNode;
  ref?: Ref<HTMLFormElement>;
  children: ReactNode;
};

/** A form in a dialog. When it is refused, it says why and keeps what was typed. */
export function FormDialog({
  title,
  description,
  ...form
}: FormProps & { title: string; description?: ReactNode }) {
  return (
    <Dialog title={title} description={description} onClose={form.onClose}>
      <DialogForm {...form} />
    </Dialog>
  );
}

/** The form alone, for a dialog that holds more. */
export function DialogForm({
  action,
  saving,
  onSubmit,
  onClose,
  disabled,
  also,
  ref,
  children,
  ...rest
}: FormProps) {
  return (
    <form
      ref={ref}
      {...rest}
      autoComplete="off"
      className="flex flex-col gap-4"
      onSubmit={(event) => {
        event.preventDefault();
        const form = new FormData(event.currentTarget);
        // Ctrl/⌘ Enter in a text area submits a form even while its button is disabled.
        if (!saving.isPending && !disabled) onSubmit((name) => String(form.get(name) ?? "").trim());
      }}
    >
      {children}
      <InlineError>{saving.error?.message}</InlineError>
      <DialogActions>
        {also}
        <Button onClick={onClose}>Cancel</Button>
        <Button type="submit" variant="primary" busy={saving.isPending} disabled={disabled}>
          {action}
        </Button>
      </DialogActions>
    </form>
  );
}
