"use client";

import { useQuery } from "@tanstack/react-query";
import { postAuth } from "../client/post-auth";
import { type Role, roleSummaries, withArticle } from "../client/roles";
import { mayReplaceSignIn } from "../sign-in/confirm-replacing";
import { CredentialsForm } from "../sign-in/credentials-form";
import { Entrance } from "../sign-in/entrance";
import { useLinkSecret } from "../sign-in/link-secret";
import { buttonClass } from "../ui/button";
import { QueryState } from "../ui/query-state";

export function Invitation() {
  const secret = useLinkSecret();
  const invite = useQuery({
    queryKey: ["invite", secret],
    queryFn: () => postAuth<{ role: Role; invited_by: string }>("invite", { secret }),
    enabled: secret !== null,
    staleTime: Number.POSITIVE_INFINITY,
  });

  if (invite.error?.cause === "not_found") {
    return (
      <Entrance title="This link no longer works" description={invite.error.message}>
        <a href="/" className={buttonClass()}>
          I have already joined
        </a>
      </Entrance>
    );
  }
  const { data } = invite;
  return (
    <Entrance
      title="Join your team on Needs You"
      description={
        data && `${data.invited_by} invited you as ${withArticle(data.role)}. ${roleSummaries[data.role]}`
      }
    >
      <QueryState query={invite}>
        {() => (
          <CredentialsForm
            choosing
            action="Join"
            send={async (fields) =>
              (await mayReplaceSignIn("Sign out and join")) && postAuth("join", { ...fields, secret })
            }
            destination={() => "/"}
          />
        )}
      </QueryState>
    </Entrance>
  );
}
