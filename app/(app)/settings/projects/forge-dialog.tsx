import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { api, type Outputs } from "@/app/client/api";
import { Field, Input, Select, verbatim } from "@/app/ui/field";
import { type FieldText, FormDialog } from "@/app/ui/form-dialog";
import { forgeKindNames, forgeKinds, usualApiUrl } from "@/server/forges/kinds.ts";
import { refreshProjects } from "./project-dialog";

export type Forge = Outputs["projects"]["forges"]["items"][number];

type Props = { forge: Forge; stored: boolean; taken: string[]; onClose(): void };

/** `forge` is one that is stored, or else a suggestion. `taken` are the hosts that have a forge. */
export function ForgeDialog({ forge, stored, taken, onClose }: Props) {
  const [kind, setKind] = useState(forge.kind);
  const [host, setHost] = useState(forge.host);
  async function save(field: FieldText) {
    if (!stored && taken.includes(host.trim().toLowerCase()))
      throw new Error("This host has a forge already. To change it, use “Replace the token” in its row.");
    await api.projects.setForge.mutate({
      host,
      kind,
      token: field("token"),
      api_url: field("api_url") || undefined,
    });
    await refreshProjects();
  }
  const saving = useMutation({ mutationFn: save, onSuccess: onClose, meta: { inlineError: true } });

  return (
    <FormDialog
      title={stored ? `Replace the token for ${forge.host}` : "Add a forge"}
      action="Save"
      saving={saving}
      onSubmit={saving.mutate}
      onClose={onClose}
    >
      <div className="grid gap-4 md:grid-cols-2">
        <Field label="Host">
          <Input
            name="host"
            required
            readOnly={stored}
            {...verbatim}
            value={host}
            onChange={({ target }) => setHost(target.value)}
          />
        </Field>
        <Field label="Kind">
          <Select
            options={forgeKindNames.map((name) => [name, forgeKinds[name].label])}
            name="kind"
            value={kind}
            onChange={({ target }) => setKind(target.value as Forge["kind"])}
          />
        </Field>
      </div>
      <Field
        label="Token"
        required
        hint={`${forgeKinds[kind].tokenHint} It is never shown again, and agents never get it.`}
      >
        <Input name="token" type="password" required autoComplete="new-password" data-autofocus />
      </Field>
      <Field label="API address" hint="Only where it is not the usual one for that host.">
        <Input
          name="api_url"
          type="url"
          placeholder={usualApiUrl(kind, host.trim() || "git.example.com")}
          defaultValue={forge.api_url ?? ""}
        />
      </Field>
    </FormDialog>
  );
}
