"use client";

import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { trpc } from "@/app/client/api";
import { memberRoles, type Role, roleOptions, roleSummaries } from "@/app/client/roles";
import { Field, Select } from "@/app/ui/field";
import { FormDialog } from "@/app/ui/form-dialog";
import { LoopbackWarning, SecretDialog } from "../secret-dialog";
import { refreshTeam } from "./refresh-team";

export function InviteDialog({ onClose }: { onClose(): void }) {
  const [role, setRole] = useState<Role>("member");
  const invite = useMutation(
    trpc.team.invite.mutationOptions({ onSuccess: refreshTeam, meta: { inlineError: true } }),
  );

  if (invite.data) {
    return (
      <SecretDialog
        title="Send this link"
        description="It lets one person join within 7 days, and is not shown again."
        secret={invite.data.url}
        onClose={onClose}
      >
        <LoopbackWarning link={invite.data} />
      </SecretDialog>
    );
  }
  return (
    <FormDialog
      action="Create link"
      saving={invite}
      onSubmit={() => invite.mutate({ role })}
      title="Invite someone"
      description="You get a link to send. They choose a name and a password."
      onClose={onClose}
    >
      <Field label="Role" hint={roleSummaries[role]}>
        <Select
          options={roleOptions(memberRoles)}
          value={role}
          onChange={(event) => setRole(event.target.value as Role)}
        />
      </Field>
    </FormDialog>
  );
}
