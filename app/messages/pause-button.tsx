"use client";

import { useMutation } from "@tanstack/react-query";
import { Pause } from "lucide-react";
import type { FlowRunSummary } from "@/server/flow-runs/views.ts";
import { trpc } from "../client/api";
import { refreshFlowRun } from "../client/flow-run";
import { useMe } from "../client/me";
import { Button, type ButtonProps } from "../ui/button";

type Props = ButtonProps & { flowRun: FlowRunSummary; onPaused?(): void };

/** Shows only while there is something to pause. */
export function PauseButton({ flowRun: { id, run, needs_you }, onPaused, ...look }: Props) {
  const { canAct } = useMe();
  const pause = useMutation(
    trpc.messages.pause.mutationOptions({ onSuccess: onPaused, onSettled: () => refreshFlowRun(id) }),
  );
  if (!canAct || !run || run.paused_above || (needs_you && needs_you.cause !== "permission")) return null;
  return (
    <Button busy={pause.isPending} onClick={() => pause.mutate({ id })} {...look}>
      <Pause /> Pause
    </Button>
  );
}
