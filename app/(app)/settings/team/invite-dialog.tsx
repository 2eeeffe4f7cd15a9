"use client";

import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { trpc } from "@/app/client/api";
import { Button } from "@/app/ui/button";
import { Dialog, DialogActions } from "@/app/ui/dialog";
import { Field, Select } from "@/app/ui/field";
import { memberRoles, type Role, RoleOptions, roleSummaries } from "../roles";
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
    <Dialog
      title="Invite someone"
      description="You get a link to send. They choose a name and a password."
      onClose={onClose}
    >
      <Field label="Role" hint={roleSummaries[role]} error={invite.error?.message}>
        <Select value={role} onChange={(event) => setRole(event.target.value as Role)}>
          <RoleOptions roles={memberRoles} />
        </Select>
      </Field>
      <DialogActions>
        <Button onClick={onClose}>Cancel</Button>
        <Button variant="primary" busy={invite.isPending} onClick={() => invite.mutate({ role })}>
          Create link
        </Button>
      </DialogActions>
    </Dialog>
  );
}
