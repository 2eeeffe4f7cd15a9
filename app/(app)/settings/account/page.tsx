"use client";

import { useMutation, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { meQuery, signOut } from "@/app/client/me";
import { roleSummaries } from "@/app/client/roles";
import { Badge } from "@/app/ui/badge";
import { Button } from "@/app/ui/button";
import { capitalize } from "@/app/ui/format";
import { PageHeader } from "@/app/ui/page-header";
import { QueryState } from "@/app/ui/query-state";
import { Row, Rows } from "@/app/ui/rows";
import { PasswordDialog } from "./password-dialog";
import { PhoneSignIn } from "./phone-sign-in";

export default function AccountPage() {
  const account = useQuery(meQuery);
  const leave = useMutation({ mutationFn: signOut });
  const [choosingPassword, setChoosingPassword] = useState(false);
  return (
    <>
      <PageHeader title="Account" description="Who you are here, and how you sign in." />
      <QueryState query={account}>
        {(me) => (
          <Rows label="Account">
            <Row
              title={
                <>
                  {me.name} <Badge>{capitalize(me.role)}</Badge>
                </>
              }
              detail={roleSummaries[me.role]}
            >
              <Button busy={leave.isPending} onClick={() => leave.mutate()}>
                Sign out
              </Button>
            </Row>
            <Row
              title="Password"
              detail={
                me.has_password
                  ? "You can sign in with your name and password."
                  : "You have none, so you can sign in only with a link."
              }
            >
              <Button onClick={() => setChoosingPassword(true)}>
                {me.has_password ? "Change password" : "Set password"}
              </Button>
              {choosingPassword && (
                <PasswordDialog name={me.name} onClose={() => setChoosingPassword(false)} />
              )}
            </Row>
            <Row title="Sign in on a phone" detail="Scan a code with its camera. There is nothing to type.">
              <PhoneSignIn />
            </Row>
          </Rows>
        )}
      </QueryState>
    </>
  );
}
