"use client";

import { useMutation, useQuery } from "@tanstack/react-query";
import { KeyRound, Plus } from "lucide-react";
import { useState } from "react";
import { type Outputs, trpc } from "@/app/client/api";
import { useMe } from "@/app/client/me";
import { Badge } from "@/app/ui/badge";
import { Button } from "@/app/ui/button";
import { confirm } from "@/app/ui/confirm";
import { capitalize } from "@/app/ui/format";
import { PageHeader } from "@/app/ui/page-header";
import { RelativeTime } from "@/app/ui/relative-time";
import { Row } from "@/app/ui/rows";
import { SettingsList } from "@/app/ui/settings-list";
import { NewTokenDialog, refreshTokens } from "./new-token-dialog";

export default function TokensPage() {
  const { me } = useMe();
  const tokens = useQuery(trpc.tokens.list.queryOptions());
  const [creating, setCreating] = useState(false);
  return (
    <>
      <PageHeader
        title="API tokens"
        description="For scripts, the command line and outside agents. A token acts as whoever made it."
      >
        <Button variant="primary" onClick={() => setCreating(true)}>
          <Plus />
          New token
        </Button>
      </PageHeader>
      <SettingsList
        label="API tokens"
        query={tokens}
        empty={{
          icon: <KeyRound />,
          title: "No tokens yet",
          children: "Create one to start flows and answer cards from outside the browser.",
        }}
      >
        {(token) => <TokenRow key={token.id} token={token} />}
      </SettingsList>
      {creating && me && <NewTokenDialog ownRole={me.role} onClose={() => setCreating(false)} />}
    </>
  );
}

function TokenRow({ token }: { token: Outputs["tokens"]["list"]["items"][number] }) {
  const { id, name, role, hint, member, created_at, expires_at } = token;
  const revoke = useMutation(trpc.tokens.revoke.mutationOptions({ onSettled: refreshTokens }));
  const expired = expires_at !== null && Date.parse(expires_at) <= Date.now();
  const question = {
    title: `Revoke ${name}?`,
    description: "Whatever uses this token stops working at once.",
    action: "Revoke",
    danger: true,
  };
  return (
    <Row
      title={
        <>
          {name} <Badge>{capitalize(role)}</Badge>
          {expired && <Badge tone="warning">Expired</Badge>}
        </>
      }
      detail={
        <>
          <code>ny_…{hint}</code> · made by {member} <RelativeTime at={created_at} /> ·{" "}
          {expires_at ? (
            <>
              {expired ? "expired" : "expires"} <RelativeTime at={expires_at} />
            </>
          ) : (
            "never expires"
          )}
        </>
      }
    >
      <Button
        aria-label={`Revoke ${name}`}
        busy={revoke.isPending}
        onClick={async () => (expired || (await confirm(question))) && revoke.mutate({ id })}
      >
        Revoke
      </Button>
    </Row>
  );
}
