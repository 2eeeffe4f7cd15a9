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

/** Starts `land` on the unmerged work of a flow run that has ended. A viewer sees nothing. */
export function LandButtons({ flowRun: { id, unmerged, pull_request, followed_by }, ...look }: Props) {
  const offered = useMe().canAct && unmerged && followed_by === null;
  const mayOpen = offered && pull_request === null;
  const { data: hasForge } = useQuery(
    trpc.workspaces.hasForge.queryOptions({ id }, { enabled: mayOpen, staleTime: 60_000 }),
  );
  const land = useMutation(trpc.workspaces.land.mutationOptions({ onSettled: () => refreshFlowRun(id) }));
  if (!offered) return null;
  const button = (merge: boolean, label: string, title: string) => (
    <Button
      title={title}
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
      {button(true, "Merge", "Tests the work together with its base, and merges it")}
      {mayOpen &&
        hasForge &&
        button(false, "Open pull request", "Follows the pull request, and asks before merging it")}
    </>
  );
}
