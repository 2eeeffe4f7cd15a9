import clsx from "clsx";
import { CornerLeftUp } from "lucide-react";
import Link from "next/link";
import { memo, useEffect } from "react";
import type { FlowRunSummary } from "@/server/flow-runs/views.ts";
import type { Waiting } from "../cards/use-act";
import { WaitCard } from "../cards/wait-card";
import { nameOf, shorten, valueText } from "../cards/words";
import { trpc } from "../client/api";
import { refresh } from "../client/live";
import { useProjects } from "../client/projects";
import { CardChanges } from "../diff/card-changes";
import { formatCost } from "../ui/format";
import { RelativeTime } from "../ui/relative-time";
import { Progress } from "./progress";

const VALUE_LENGTH = 200;

export const BoardCard = memo(function BoardCard({
  flowRun,
  alike,
}: {
  flowRun: FlowRunSummary;
  alike?: Waiting[];
}) {
  const { id, flow, parent_id, cost, since, needs_you } = flowRun;
  const project = useProjectName(flowRun.project_id);
  const spent = cost.usd === 0 && !cost.tokens ? null : formatCost(cost);

  return (
    <article
      data-card
      tabIndex={-1}
      aria-label={nameOf(flowRun)}
      className={clsx(
        "card relative scroll-my-1 -outline-offset-1",
        needs_you ? "p-3 md:px-3.5" : "px-2.5 py-2 hover:border-line-strong",
      )}
    >
      <div className="flex items-baseline gap-1 text-xs text-muted">
        <h3 className="mr-auto flex min-w-0 pr-1">
          <Link
            href={`/flow-runs/${id}`}
            prefetch={false}
            data-key="Enter"
            className={clsx(
              "flex min-w-0 items-baseline gap-1 whitespace-nowrap rounded-sm touch:-my-3 touch:py-3",
              needs_you ? "hover:underline" : "after:absolute after:inset-0",
            )}
          >
            {needs_you && project && project !== flow && (
              <span className="shrink-100 truncate">{project} ·</span>
            )}{" "}
            <span className="truncate text-sm font-medium text-ink">{flow}</span> <span>#{id}</span>
          </Link>
        </h3>
        {needs_you && spent && <span className="min-w-0 shrink-100 truncate tabular-nums">{spent} ·</span>}
        <RelativeTime bare at={since} className="shrink-0 tabular-nums" />
      </div>
      <Purpose flowRun={flowRun} />
      {flowRun.summary && <p className="mt-1 line-clamp-3 text-xs wrap-anywhere">{flowRun.summary}</p>}
      {needs_you && <CardChanges flowRun={flowRun} />}
      {parent_id !== null && (
        <Link
          href={`/flow-runs/${parent_id}`}
          prefetch={false}
          className="relative flex min-h-6 w-fit items-center gap-1 text-xs text-muted hover:underline touch:min-h-11"
        >
          <CornerLeftUp className="size-3" />
          Part of #{parent_id}
        </Link>
      )}
      {needs_you ? (
        <div className="mt-2.5 touch:[:is(a,button)+&]:mt-0">
          <WaitCard flowRun={flowRun} alike={alike} />
        </div>
      ) : (
        <Progress flowRun={flowRun} facts={[project, spent].filter(Boolean).join(" · ")} />
      )}
    </article>
  );
});

function useProjectName(projectId: number): string | undefined {
  const projects = useProjects().data?.items;
  const name = projects?.find(({ id }) => id === projectId)?.name;
  const addedSince = projects !== undefined && name === undefined;
  useEffect(() => {
    if (addedSince) void refresh(trpc.projects.list.queryKey());
  }, [addedSince]);
  return name;
}

/** What the flow run is for: its arguments, or else its flow's description. */
function Purpose({ flowRun: { args, description } }: { flowRun: FlowRunSummary }) {
  const given = Object.entries(args).filter(([, value]) => value !== null && value !== "");
  const text = given
    .map(([name, value], index) => {
      // A flow's first argument is usually the task, and speaks for itself.
      const label = index === 0 && typeof value === "string" && value.includes(" ") ? "" : `${name}: `;
      return label + shorten(valueText(value), VALUE_LENGTH);
    })
    .join(" · ");
  return (
    <p title={description} className="mt-0.5 line-clamp-2 text-muted wrap-anywhere">
      {text || description}
    </p>
  );
}
