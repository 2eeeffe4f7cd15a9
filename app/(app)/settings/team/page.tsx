"use client";

import { useQuery } from "@tanstack/react-query";
import { Plus } from "lucide-react";
import { useState } from "react";
import { trpc } from "@/app/client/api";
import { useMe } from "@/app/client/me";
import { Button } from "@/app/ui/button";
import { PageHeader } from "@/app/ui/page-header";
import { QueryState } from "@/app/ui/query-state";
import { Rows } from "@/app/ui/rows";
import { InviteDialog } from "./invite-dialog";
import { MemberRow } from "./member-row";
import { OpenInvites } from "./open-invites";

export default function TeamPage() {
  const { isAdmin } = useMe();
  const members = useQuery(trpc.team.list.queryOptions());
  const [inviting, setInviting] = useState(false);
  return (
    <>
      <PageHeader
        title="Team"
        description="Viewers read, members also act on cards, and admins also change settings."
      >
        {isAdmin && (
          <Button variant="primary" onClick={() => setInviting(true)}>
            <Plus />
            Invite
          </Button>
        )}
      </PageHeader>
      <QueryState query={members}>
        {({ items }) => (
          <>
            <Rows label="Members">
              {items.map((member) => (
                <MemberRow key={member.id} member={member} />
              ))}
            </Rows>
            {isAdmin && <OpenInvites />}
          </>
        )}
      </QueryState>
      {inviting && <InviteDialog onClose={() => setInviting(false)} />}
    </>
  );
}
