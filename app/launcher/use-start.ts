import { useMutation } from "@tanstack/react-query";
import { usePathname, useRouter } from "next/navigation";
import { nameOf } from "../cards/name-of";
import { trpc } from "../client/api";
import { refreshFlowRun } from "../client/flow-run";
import { rememberProject } from "../client/projects";
import { toast } from "../ui/toast";

/** Starts a flow. The board shows the new card by itself; any other page leads to the flow run. */
export function useStart(onStarted: () => void) {
  const router = useRouter();
  const path = usePathname();
  return useMutation(
    trpc.flowRuns.start.mutationOptions({
      meta: { inlineError: true },
      onSuccess(flowRun) {
        rememberProject(flowRun.project_id);
        onStarted();
        toast(flowRun.backlog ? `Added ${nameOf(flowRun)} to the backlog` : `Started ${nameOf(flowRun)}`);
        if (path === "/") refreshFlowRun(flowRun.id);
        else router.push(`/flow-runs/${flowRun.id}`);
      },
    }),
  );
}
