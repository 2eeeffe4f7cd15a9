"use client";

import { useMutation, useQuery } from "@tanstack/react-query";
import { trpc } from "@/app/client/api";
import { Button } from "@/app/ui/button";
import { QueryState } from "@/app/ui/query-state";
import { RelativeTime } from "@/app/ui/relative-time";
import { roleLabel } from "../roles";
import { Row, Rows } from "../rows";
import { refreshTeam } from "./refresh-team";

export function OpenInvites() {
  const invites = useQuery(trpc.team.invites.queryOptions());
  const withdraw = useMutation(trpc.team.withdrawInvite.mutationOptions({ onSettled: refreshTeam }));
  return (
    <section className="mt-8">
      <h2 className="mb-2 font-medium">Open invitations</h2>
      <QueryState
        query={invites}
        empty={<p className="text-muted">None. An invitation is a link for one person.</p>}
      >
        {({ items }) => (
          <Rows label="Open invitations">
            {items.map(({ id, role, invited_by, expires_at }) => (
              <Row
                key={id}
                title={`${roleLabel(role)} invitation`}
                detail={
                  <>
                    From {invited_by} · expires <RelativeTime at={expires_at} />
                  </>
                }
              >
                <Button
                  busy={withdraw.isPending && withdraw.variables.id === id}
                  onClick={() => withdraw.mutate({ id })}
                >
                  Withdraw
                </Button>
              </Row>
            ))}
          </Rows>
        )}
      </QueryState>
    </section>
  );
}
