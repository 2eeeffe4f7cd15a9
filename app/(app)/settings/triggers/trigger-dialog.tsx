import type { ReactNode } from "react";
import { Button } from "@/app/ui/button";
import { Dialog, DialogActions } from "@/app/ui/dialog";
import { Field, InlineError, Input } from "@/app/ui/field";

type Props = {
  /** Such as "schedule". */
  noun: string;
  saved: { name: string } | undefined;
  saving: { isPending: boolean; error: { message: string } | null };
  onSave(name: string): void;
  onClose(): void;
  children: ReactNode;
};

/** The form that adds or edits a schedule or a webhook. */
export function TriggerDialog({ noun, saved, saving, onSave, onClose, children }: Props) {
  return (
    <Dialog title={`${saved ? "Edit" : "New"} ${noun}`} onClose={onClose}>
      <form
        className="flex flex-col gap-4"
        onSubmit={(event) => {
          event.preventDefault();
          if (!saving.isPending) onSave(String(new FormData(event.currentTarget).get("label")));
        }}
      >
        <Field label="Name">
          <Input name="label" required maxLength={60} autoComplete="off" defaultValue={saved?.name} />
        </Field>
        {children}
        <InlineError>{saving.error?.message}</InlineError>
        <DialogActions>
          <Button onClick={onClose}>Cancel</Button>
          <Button type="submit" variant="primary" busy={saving.isPending}>
            Save
          </Button>
        </DialogActions>
      </form>
    </Dialog>
  );
}
