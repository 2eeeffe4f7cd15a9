import type { ReactNode } from "react";
import { Field, Input } from "../ui/field";
import { FormDialog, type Saving } from "../ui/form-dialog";

type Props = {
  /** Such as "schedule". */
  noun: string;
  saved: { name: string } | undefined;
  saving: Saving;
  onSave(name: string): void;
  onClose(): void;
  children: ReactNode;
};

/** The form that adds or edits a schedule or a webhook. */
export function TriggerDialog({ noun, saved, saving, onSave, onClose, children }: Props) {
  return (
    <FormDialog
      title={`${saved ? "Edit" : "New"} ${noun}`}
      action="Save"
      saving={saving}
      onSubmit={(field) => onSave(field("label"))}
      onClose={onClose}
    >
      <Field label="Name">
        <Input name="label" required maxLength={60} autoComplete="off" defaultValue={saved?.name} />
      </Field>
      {children}
    </FormDialog>
  );
}
