import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { api, type Inputs, queryClient, trpc } from "@/app/client/api";
import { reread, withEdits } from "@/app/client/edits";
import { textIn } from "@/app/launcher/argument-texts";
import { FlowChoice, useFlowChoice } from "@/app/launcher/flow-choice";
import { TriggerDialog } from "@/app/triggers/trigger-dialog";
import { Field, Input, Select, Textarea, verbatim } from "@/app/ui/field";
import { type Incoming, senders } from "./senders";

export const refreshIncoming = () => queryClient.invalidateQueries(trpc.incomingWebhooks.list.queryFilter());

type Props = { saved?: Incoming; onCreated(webhook: Incoming & { secret: string }): void; onClose(): void };

const code = { className: "font-mono", ...verbatim };

type Fields = Omit<Inputs["incomingWebhooks"]["update"], "id">;

function fieldsOf({ name, project_id, flow, args, condition }: Incoming): Fields {
  return { name, project: project_id, flow, args, condition: condition ?? "" };
}

async function update(saved: Incoming, edited: Fields) {
  const latest = await reread(api.incomingWebhooks.list.query({}), saved);
  const fields = withEdits(fieldsOf(saved), edited, fieldsOf(latest));
  return api.incomingWebhooks.update.mutate({ ...fields, id: saved.id });
}

export function IncomingDialog({ saved, onCreated, onClose }: Props) {
  const choice = useFlowChoice(saved);
  const [scheme, setScheme] = useState(saved?.scheme ?? "github");
  const [secret, setSecret] = useState("");
  const [templates, setTemplates] = useState(saved?.args ?? {});
  const [condition, setCondition] = useState(saved?.condition ?? "");
  const saving = useMutation({
    async mutationFn(fields: Fields) {
      if (saved) return update(saved, fields);
      const chosen = (scheme === "standard" && secret) || undefined;
      onCreated(await api.incomingWebhooks.create.mutate({ ...fields, scheme, secret: chosen }));
    },
    onSuccess: () => {
      onClose();
      return refreshIncoming();
    },
    meta: { inlineError: true },
  });
  const declared = Object.entries(choice.flow?.args ?? {});

  function save(name: string) {
    const given = declared.map(([key]) => [key, textIn(templates, key)?.trim()]).filter(([, text]) => text);
    const { flow, project } = choice;
    if (flow)
      saving.mutate({
        name,
        project: project?.id,
        flow: flow.name,
        args: Object.fromEntries(given),
        condition,
      });
  }

  return (
    <TriggerDialog noun="incoming webhook" saved={saved} saving={saving} onSave={save} onClose={onClose}>
      <Field label="Sender">
        <Select
          options={Object.entries(senders).map(([value, { label }]) => [value, label])}
          disabled={saved !== undefined}
          value={scheme}
          onChange={({ target }) => setScheme(target.value as Incoming["scheme"])}
        />
      </Field>
      {scheme === "standard" && !saved && (
        <Field label="The sender's secret" hint="Leave it empty to have one made.">
          <Input
            {...code}
            placeholder="whsec_…"
            value={secret}
            onChange={({ target }) => setSecret(target.value)}
          />
        </Field>
      )}
      <FlowChoice {...choice} />
      {declared.length > 0 && (
        <p className="-mb-2 text-xs text-muted">
          Each argument is a Liquid template, such as <code>{"Fix {{ payload.issue.title }}"}</code>.
        </p>
      )}
      {declared.map(([key, { type, required, description, default: usual }]) => (
        <Field
          key={key}
          label={key}
          hint={description ?? (type !== "string" && `Of the type ${type}`)}
          required={required && usual === undefined}
        >
          <Textarea
            {...code}
            rows={1}
            value={textIn(templates, key) ?? ""}
            onChange={({ target }) => setTemplates({ ...templates, [key]: target.value })}
          />
        </Field>
      ))}
      <Field
        label="Only when"
        hint={
          <>
            Such as <code>{senders[scheme].condition}</code>. Left empty, every call starts the flow.
          </>
        }
      >
        <Textarea
          {...code}
          rows={1}
          value={condition}
          onChange={({ target }) => setCondition(target.value)}
        />
      </Field>
    </TriggerDialog>
  );
}
