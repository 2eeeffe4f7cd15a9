"use client";

import { useMutation } from "@tanstack/react-query";
import { actions } from "@/server/engine/actions.ts";
import type { FlowRunSummary } from "@/server/flow-runs/views.ts";
import { trpc } from "../client/api";
import { refreshFlowRun } from "../client/flow-run";
import { useMe } from "../client/me";
import { Button, type ButtonProps } from "../ui/button";
import { confirmStop } from "./confirm-stop";

/** Stops a flow run wherever it is. A viewer sees nothing. */
export function StopButton({ flowRun, ...look }: ButtonProps & { flowRun: FlowRunSummary }) {
  const { id } = flowRun;
  const { canAct } = useMe();
  const stop = useMutation(trpc.waits.stop.mutationOptions({ onSettled: () => refreshFlowRun(id) }));
  if (!canAct) return null;
  return (
    <Button
      data-key={actions.stop.key}
      busy={stop.isPending}
      onClick={async () => (await confirmStop(flowRun)) && stop.mutate({ id })}
      {...look}
    >
      Stop
    </Button>
  );
}
