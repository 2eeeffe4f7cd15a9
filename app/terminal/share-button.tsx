"use client";

import { useMutation } from "@tanstack/react-query";
import { Lock, Users } from "lucide-react";
import { trpc } from "../client/api";
import { refreshFlowRun } from "../client/flow-run";
import { useMe } from "../client/me";
import { Button } from "../ui/button";
import { confirm } from "../ui/confirm";
import type { Session } from "./session-line";

/** Only the session's owner gets it. */
export function ShareButton({ id, session: { owner, shared, machine } }: { id: number; session: Session }) {
  const { me, canAct } = useMe();
  const route = shared ? trpc.terminal.unshare : trpc.terminal.share;
  const change = useMutation(route.mutationOptions({ onSettled: () => refreshFlowRun(id) }));
  if (!canAct || me?.id !== owner.id) return null;
  const agrees = () =>
    confirm({
      title: "Share this session with the team?",
      description: `Everyone will see it and its history, also in group chat. Members can answer its cards and write to its agent, which runs commands on ${machine}.`,
      action: "Share",
    });
  return (
    <Button
      busy={change.isPending}
      onClick={async () => (shared || (await agrees())) && change.mutate({ id })}
    >
      {shared ? <Lock /> : <Users />} {shared ? "Make private" : "Share"}
    </Button>
  );
}
