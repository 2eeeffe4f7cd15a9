"use client";

import { useMutation, useQuery } from "@tanstack/react-query";
import type { FlowRunSummary } from "@/server/flow-runs/views.ts";
import { trpc } from "../client/api";
import { refreshFlowRun } from "../client/flow-run";
import { useMe } from "../client/me";
import { Button, type ButtonProps } from "../ui/button";

type Props = ButtonProps & {
  flowRun: Pick<FlowRunSummary, "id" | "unmerged" | "pull_request" | "followed_by">;
};

function useOffers({ id, unmerged, pull_request, followed_by }: Props["flowRun"]) {
  const offered = useMe().canAct && unmerged && followed_by === null;
  const mayOpen = offered && pull_request === null;
  const { data: hasForge } = useQuery(
    trpc.workspaces.hasForge.queryOptions({ id }, { enabled: mayOpen, staleTime: 60_000 }),
  );
  return { offered, withPullRequest: mayOpen && hasForge };
}

/** What the buttons will do. */
export function LandHint({ flowRun }: Pick<Props, "flowRun">) {
  const { offered, withPullRequest } = useOffers(flowRun);
  if (!offered) return null;
  return (
    <p className="w-full text-xs text-muted">
      Merge first tests the work with its base.
      {withPullRequest && " A pull request asks before it is merged."}
    </p>
  );
}

/** Starts `land` on the unmerged work of a flow run that has ended. A viewer sees nothing. */
export function LandButtons({ flowRun, ...look }: Props) {
  const { id } = flowRun;
  const { offered, withPullRequest } = useOffers(flowRun);
  const land = useMutation(trpc.workspaces.land.mutationOptions({ onSettled: () => refreshFlowRun(id) }));
  if (!offered) return null;
  const button = (merge: boolean, label: string) => (
    <Button
      busy={land.isPending && land.variables.merge === merge}
      disabled={land.isPending}
      onClick={() => land.mutate({ id, merge })}
      {...look}
    >
      {label}
    </Button>
  );
  return (
    <>
      {button(true, "Merge")}
      {withPullRequest && button(false, "Open pull request")}
    </>
  );
}
