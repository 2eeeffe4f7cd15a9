"use client";

import { useMutation } from "@tanstack/react-query";
import { Button } from "../ui/button";
import { Field, InlineError, Input } from "../ui/field";

type Props = {
  /** The name and password are being chosen, not recalled. */
  choosing?: boolean;
  action: string;
  /** Returns false if the person chose not to go on. */
  send(fields: object): Promise<unknown>;
  /** Where to go once signed in. */
  destination(): string;
};

export function CredentialsForm({ choosing, action, send, destination }: Props) {
  const submit = useMutation({
    mutationFn: send,
    // A full load, so that nothing read before the sign-in is kept.
    onSuccess: (sent) => sent !== false && location.replace(destination()),
    meta: { inlineError: true },
  });
  return (
    <form
      className="card flex flex-col gap-4 p-5"
      onSubmit={(event) => {
        event.preventDefault();
        submit.mutate(Object.fromEntries(new FormData(event.currentTarget)));
      }}
    >
      <Field label="Name" hint={choosing && "Your team sees it on cards and in history."}>
        <Input name="name" required maxLength={40} autoComplete="username" spellCheck={false} autoFocus />
      </Field>
      <Field label="Password" hint={choosing && "At least 10 characters."}>
        <Input
          name="password"
          type="password"
          required
          autoComplete={choosing ? "new-password" : "current-password"}
        />
      </Field>
      <InlineError>{submit.error?.message}</InlineError>
      <Button
        type="submit"
        variant="primary"
        className="min-h-8"
        busy={submit.isPending || Boolean(submit.data)}
      >
        {action}
      </Button>
    </form>
  );
}
