import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { Button } from "@/app/ui/button";
import { Dialog, DialogActions } from "@/app/ui/dialog";
import { InlineError } from "@/app/ui/field";

type Props = {
  title: string;
  description?: string;
  action: string;
  /** `field` gives what was typed into the control with that name. */
  save(field: (name: string) => string): Promise<unknown>;
  onClose(): void;
  children: ReactNode;
};

/** A form that closes once it is saved, and otherwise says why not and keeps what was typed. */
export function FormDialog({ title, description, action, save, onClose, children }: Props) {
  const saving = useMutation({ mutationFn: save, onSuccess: onClose, meta: { inlineError: true } });
  return (
    <Dialog title={title} description={description} onClose={onClose}>
      <form
        autoComplete="off"
        className="flex flex-col gap-4"
        onSubmit={(event) => {
          event.preventDefault();
          const form = new FormData(event.currentTarget);
          if (!saving.isPending) saving.mutate((name) => String(form.get(name) ?? "").trim());
        }}
      >
        {children}
        <InlineError>{saving.error?.message}</InlineError>
        <DialogActions>
          <Button onClick={onClose}>Cancel</Button>
          <Button type="submit" variant="primary" busy={saving.isPending}>
            {action}
          </Button>
        </DialogActions>
      </form>
    </Dialog>
  );
}
