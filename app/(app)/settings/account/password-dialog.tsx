"use client";

import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { queryClient, trpc } from "@/app/client/api";
import { Field, Input } from "@/app/ui/field";
import { FormDialog } from "@/app/ui/form-dialog";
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
    <FormDialog
      title="Choose a password"
      description="Saving it signs out your other browsers."
      action="Save password"
      saving={{ ...save, error: null }}
      onSubmit={() => save.mutate({ password })}
      onClose={onClose}
    >
      {/* Tells a password manager whose password this is. */}
      <input hidden readOnly autoComplete="username" value={name} />
      <Field label="New password" hint={!save.error && "At least 10 characters."} error={save.error?.message}>
        <Input
          type="password"
          required
          autoComplete="new-password"
          data-autofocus
          value={password}
          onChange={(event) => setPassword(event.target.value)}
        />
      </Field>
    </FormDialog>
  );
}
