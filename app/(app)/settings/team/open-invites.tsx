"use client";

import { useMutation, useQuery } from "@tanstack/react-query";
import { trpc } from "@/app/client/api";
import { Button } from "@/app/ui/button";
import { capitalize } from "@/app/ui/format";
import { QueryState } from "@/app/ui/query-state";
import { RelativeTime } from "@/app/ui/relative-time";
import { Row, Rows } from "@/app/ui/rows";
import { Section } from "@/app/ui/section";
import { refreshTeam } from "./refresh-team";

export function OpenInvites() {
  const invites = useQuery(trpc.team.invites.queryOptions());
  const withdraw = useMutation(trpc.team.withdrawInvite.mutationOptions({ onSettled: refreshTeam }));
  return (
    <Section title="Open invitations" about="Each is a link for one person." className="mt-8">
      <QueryState
        query={invites}
        empty={<p className="rounded-lg border border-dashed px-4 py-3 text-muted">None.</p>}
      >
        {({ items }) => (
          <Rows label="Open invitations">
            {items.map(({ id, role, invited_by, expires_at }) => (
              <Row
                key={id}
                title={`${capitalize(role)} invitation`}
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
    </Section>
  );
}
