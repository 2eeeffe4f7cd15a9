import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { trpc } from "@/app/client/api";
import { changedFields } from "@/app/client/edits";
import { Button } from "@/app/ui/button";
import { confirm } from "@/app/ui/confirm";
import { CopyButton } from "@/app/ui/copy-button";
import { Dialog } from "@/app/ui/dialog";
import { Field, Input, verbatim } from "@/app/ui/field";
import { DialogForm } from "@/app/ui/form-dialog";
import { HttpsWarning, SecretUrlDialog } from "./callback";
import { type ChatService, refreshChat } from "./chat";
import { guides } from "./guides";

export function SetupDialog({ service, onClose }: { service: ChatService; onClose(): void }) {
  const { name, label, values: saved, callback_url } = service;
  const { before, fields, manifest } = guides[name];
  const [opened] = useState({ ...saved } as Record<string, string>);
  const [values, setValues] = useState(opened);
  const save = useMutation(
    trpc.chat.save.mutationOptions({
      async onSuccess({ secret_url }) {
        await refreshChat();
        if (!secret_url) onClose();
      },
      meta: { inlineError: true },
    }),
  );
  const remove = useMutation(
    trpc.chat.remove.mutationOptions({ onSuccess: () => refreshChat().then(onClose) }),
  );
  const question = {
    title: `Remove ${label}?`,
    description: "Cards are no longer posted there. Its secrets and its links to members are deleted.",
    action: "Remove",
    danger: true,
  };
  const control = (key: string) => ({
    value: values[key] ?? "",
    onChange: ({ target }: { target: HTMLInputElement }) => setValues({ ...values, [key]: target.value }),
    ...verbatim,
  });

  if (save.data?.secret_url)
    return <SecretUrlDialog service={service} url={save.data.secret_url} onClose={onClose} />;
  return (
    <Dialog title={`${saved ? "Edit" : "Set up"} ${label}`} onClose={onClose}>
      {!saved && (
        <ol className="flex list-decimal flex-col gap-1.5 pl-5 text-muted">
          {before.map((step) => (
            <li key={step}>{step}</li>
          ))}
        </ol>
      )}
      {manifest && (
        <>
          <CopyButton
            className="self-start"
            label="Copy the manifest"
            text={JSON.stringify(manifest(callback_url), null, 2)}
          />
          <HttpsWarning service={service} />
        </>
      )}
      <DialogForm
        action="Save"
        saving={save}
        onSubmit={() =>
          save.mutate({ service: name, values: changedFields(opened, values) as typeof values })
        }
        onClose={onClose}
        also={
          saved && (
            <Button
              variant="danger"
              className="md:mr-auto"
              busy={remove.isPending}
              onClick={async () => (await confirm(question)) && remove.mutate({ service: name })}
            >
              Remove
            </Button>
          )
        }
      >
        {fields.map(({ key, label, secret, placeholder }) => (
          <Field key={key} label={label} hint={secret && saved && "Saved. Leave it empty to keep it."}>
            <Input
              {...control(key)}
              type={secret ? "password" : "text"}
              // Browsers ignore "off" here, and would fill in the admin's own password.
              autoComplete={secret ? "new-password" : "off"}
              required={!(secret && saved)}
              placeholder={secret && saved ? "••••••••" : placeholder}
            />
          </Field>
        ))}
        <Field label="API address" hint={`Only for a proxy. Leave it empty for ${label}'s own.`}>
          <Input {...control("api_url")} type="url" />
        </Field>
      </DialogForm>
    </Dialog>
  );
}
