"use client";

import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { queryClient, trpc } from "@/app/client/api";
import { type Role, roleOptions, roleSummaries, type TokenRole } from "@/app/client/roles";
import { Field, Input, Select } from "@/app/ui/field";
import { FormDialog } from "@/app/ui/form-dialog";
import { SecretDialog } from "../secret-dialog";

const tokenRoles: Record<Role, TokenRole[]> = {
  viewer: ["viewer"],
  member: ["viewer", "member", "agent", "terminal"],
  admin: ["viewer", "member", "admin", "agent", "terminal"],
};

export const refreshTokens = () => queryClient.invalidateQueries(trpc.tokens.list.queryFilter());

export function NewTokenDialog({ ownRole, onClose }: { ownRole: Role; onClose(): void }) {
  const [name, setName] = useState("");
  const [role, setRole] = useState<TokenRole>(ownRole === "viewer" ? "viewer" : "member");
  const [days, setDays] = useState("90");
  const create = useMutation(
    trpc.tokens.create.mutationOptions({ onSuccess: refreshTokens, meta: { inlineError: true } }),
  );

  if (create.data) {
    return (
      <SecretDialog
        title="Copy your token"
        description="It is not shown again."
        secret={create.data.token}
        onClose={onClose}
      >
        <p className="text-xs text-muted">
          Send it as <code>Authorization: Bearer …</code>, or set <code>NEEDS_YOU_TOKEN</code> for the command
          line.
        </p>
      </SecretDialog>
    );
  }
  return (
    <FormDialog
      title="New token"
      action="Create token"
      saving={create}
      onSubmit={() => create.mutate({ name, role, expires_in_days: days ? Number(days) : null })}
      onClose={onClose}
    >
      <Field label="Name">
        <Input
          required
          maxLength={60}
          placeholder="What will use it"
          value={name}
          onChange={(event) => setName(event.target.value)}
        />
      </Field>
      <Field label="Role" hint={roleSummaries[role]}>
        <Select
          options={roleOptions(tokenRoles[ownRole])}
          value={role}
          onChange={(event) => setRole(event.target.value as TokenRole)}
        />
      </Field>
      <Field label="Expires">
        <Select value={days} onChange={(event) => setDays(event.target.value)}>
          {[7, 30, 90, 365].map((count) => (
            <option key={count} value={count}>
              In {count} days
            </option>
          ))}
          <option value="">Never</option>
        </Select>
      </Field>
    </FormDialog>
  );
}
