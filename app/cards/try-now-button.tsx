"use client";

import { useMutation } from "@tanstack/react-query";
import { trpc } from "../client/api";
import { refreshFlowRun } from "../client/flow-run";
import { useMe } from "../client/me";
import { Button, type ButtonProps } from "../ui/button";

/** Wakes a run that waits for a limit to reset, or for its forge. A viewer sees nothing. */
export function TryNowButton({ flowRunId: id, ...look }: ButtonProps & { flowRunId: number }) {
  const { canAct } = useMe();
  const tryNow = useMutation(trpc.waits.tryNow.mutationOptions({ onSettled: () => refreshFlowRun(id) }));
  if (!canAct) return null;
  return (
    <Button busy={tryNow.isPending} onClick={() => tryNow.mutate({ id })} {...look}>
      Try now
    </Button>
  );
}
