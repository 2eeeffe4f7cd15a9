"use client";

import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { queryClient, trpc } from "@/app/client/api";
import { Button } from "@/app/ui/button";
import { Dialog, DialogActions } from "@/app/ui/dialog";
import { Field, Input } from "@/app/ui/field";
import { toast } from "@/app/ui/toast";

export function PasswordDialog({ name, onClose }: { name: string; onClose(): void }) {
  const [password, setPassword] = useState("");
  const save = useMutation(
    trpc.account.setPassword.mutationOptions({
      meta: { inlineError: true },
      async onSuccess() {
        await queryClient.invalidateQueries(trpc.account.me.queryFilter());
        toast("Password saved");
        onClose();
      },
    }),
  );
  return (
    <Dialog
      title="Choose a password"
      description="Saving it signs out your other browsers."
      onClose={onClose}
    >
      <form
        className="flex flex-col gap-4"
        onSubmit={(event) => {
          event.preventDefault();
          save.mutate({ password });
        }}
      >
        {/* Tells a password manager whose password this is. */}
        <input hidden readOnly autoComplete="username" value={name} />
        <Field
          label="New password"
          hint={!save.error && "At least 10 characters."}
          error={save.error?.message}
        >
          <Input
            type="password"
            required
            autoComplete="new-password"
            data-autofocus
            value={password}
            onChange={(event) => setPassword(event.target.value)}
          />
        </Field>
        <DialogActions>
          <Button onClick={onClose}>Cancel</Button>
          <Button type="submit" variant="primary" busy={save.isPending}>
            Save password
          </Button>
        </DialogActions>
      </form>
    </Dialog>
  );
}
