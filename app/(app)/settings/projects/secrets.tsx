import { useMutation, useQuery } from "@tanstack/react-query";
import { KeyRound, Plus, Trash2 } from "lucide-react";
import { useState } from "react";
import { api, queryClient, trpc } from "@/app/client/api";
import { Button } from "@/app/ui/button";
import { confirm } from "@/app/ui/confirm";
import { Field, Input, Textarea, verbatim } from "@/app/ui/field";
import { type FieldText, FormDialog } from "@/app/ui/form-dialog";
import { RelativeTime } from "@/app/ui/relative-time";
import { Row, RowButton } from "@/app/ui/rows";
import { Section } from "@/app/ui/section";
import { SettingsList } from "@/app/ui/settings-list";

const refreshSecrets = () => queryClient.invalidateQueries(trpc.secrets.pathFilter());

export function Secrets({ projectId: id }: { projectId: number }) {
  const query = useQuery(trpc.secrets.list.queryOptions({ id }));
  const [editing, setEditing] = useState<{ name?: string }>();
  const remove = useMutation(trpc.secrets.remove.mutationOptions({ onSettled: refreshSecrets }));

  async function askToRemove(name: string) {
    const description =
      "Its value is deleted from this server. Steps no longer get it, and it is no longer masked.";
    if (await confirm({ title: `Remove ${name}?`, description, action: "Remove", danger: true }))
      remove.mutate({ id, name });
  }

  return (
    <Section
      title="Secrets"
      about="Steps and the set-up command get these as variables. Their values are masked wherever they turn up."
      action={
        <Button onClick={() => setEditing({})}>
          <Plus />
          Add secret
        </Button>
      }
    >
      <SettingsList
        label="Secrets"
        query={query}
        empty={{
          icon: <KeyRound />,
          title: "No secrets yet",
          children: "Add what the project needs to build and test, such as a registry’s token.",
        }}
      >
        {({ name, set_by, set_at }) => (
          <Row
            key={name}
            title={<code>{name}</code>}
            detail={
              <>
                Set by {set_by} <RelativeTime at={set_at} />
              </>
            }
          >
            <RowButton verb="Remove" name={name} onClick={() => askToRemove(name)}>
              <Trash2 />
            </RowButton>
            <RowButton verb="Replace the value" name={name} onClick={() => setEditing({ name })} />
          </Row>
        )}
      </SettingsList>
      {editing && (
        <ValueDialog
          id={id}
          name={editing.name}
          taken={query.data?.items.map(({ name }) => name) ?? []}
          onClose={() => setEditing(undefined)}
        />
      )}
    </Section>
  );
}

type ValueProps = { id: number; name?: string; taken: string[]; onClose(): void };

function ValueDialog({ id, name, taken, onClose }: ValueProps) {
  async function save(field: FieldText) {
    if (!name && taken.includes(field("variable")))
      throw new Error("A secret has this name already. To change it, use “Replace the value” in its row.");
    await api.secrets.set.mutate({ id, name: name ?? field("variable"), value: field("value") });
    await refreshSecrets();
  }
  const saving = useMutation({ mutationFn: save, onSuccess: onClose, meta: { inlineError: true } });

  return (
    <FormDialog
      title={name ? `Replace the value of ${name}` : "Add a secret"}
      action="Save"
      saving={saving}
      onSubmit={saving.mutate}
      onClose={onClose}
    >
      {!name && (
        <Field label="Name" required>
          <Input name="variable" required placeholder="NPM_TOKEN" className="font-mono" {...verbatim} />
        </Field>
      )}
      <Field label="Value" required hint="It is never shown again. Agents in this project can read it.">
        <Textarea name="value" required className="font-mono" {...verbatim} />
      </Field>
    </FormDialog>
  );
}
