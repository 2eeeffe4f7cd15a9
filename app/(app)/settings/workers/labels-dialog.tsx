"use client";

import { type ReactNode, useState } from "react";
import { Button } from "@/app/ui/button";
import { Dialog, DialogActions } from "@/app/ui/dialog";
import { Field, InlineError, Input } from "@/app/ui/field";

type Props = {
  title: string;
  hint: string;
  labels: string[];
  saving: { isPending: boolean; error: { message: string } | null };
  onSave(labels: string[]): void;
  onClose(): void;
  /** Further fields. */
  children?: ReactNode;
};

export function LabelsDialog({ title, hint, labels, saving, onSave, onClose, children }: Props) {
  const [text, setText] = useState(labels.join(", "));
  return (
    <Dialog title={title} onClose={onClose}>
      <form
        className="flex flex-col gap-4"
        onSubmit={(event) => {
          event.preventDefault();
          onSave(text.split(/[\s,]+/).filter(Boolean));
        }}
      >
        <Field label="Labels" hint={hint}>
          <Input
            placeholder="gpu, linux"
            autoCapitalize="none"
            value={text}
            onChange={(event) => setText(event.target.value)}
          />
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
