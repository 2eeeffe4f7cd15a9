import clsx from "clsx";
import { memo } from "react";
import type { FlowRunSummary } from "@/server/flow-runs/views.ts";
import type { Json } from "@/server/flows/json.ts";
import { firstLine } from "@/server/text/shorten.ts";
import { WaitCard } from "../cards/wait-card";
import { describeArguments, nameOf } from "../cards/words";
import { useProjectName } from "../client/projects";
import { CardChanges } from "../diff/card-changes";
import { MessageButton } from "../messages/message-dialog";
import { ParentLink } from "../ui/flow-run-link";
import { formatCost } from "../ui/format";
import { Link } from "../ui/link";
import { loadLater } from "../ui/load-later";
import { RelativeTime } from "../ui/relative-time";
import { Progress } from "./progress";

const BacklogProgress = loadLater(async () => (await import("../backlog/backlog-progress")).BacklogProgress);
const PullLine = loadLater(async () => (await import("./pull-line")).PullLine);
const Delivered = loadLater(async () => (await import("./delivered")).Delivered);

/** The arguments without the line that is the title. */
function besideTitle({ args, title }: FlowRunSummary): FlowRunSummary["args"] {
  const rest = (value: Json) =>
    typeof value === "string" && firstLine(value) === title ? value.trim().slice(title.length) : value;
  return Object.fromEntries(Object.entries(args).map(([name, value]) => [name, rest(value)]));
}

export const BoardCard = memo(function BoardCard({ flowRun }: { flowRun: FlowRunSummary }) {
  const { id, title, backlog, flow, description, parent_id, cost, since, needs_you } = flowRun;
  const project = useProjectName(flowRun.project_id);
  const spent = cost.usd === 0 && !cost.tokens ? null : formatCost(cost);
  const more = describeArguments({ ...flowRun, args: besideTitle(flowRun) });
  // The card's question says it already.
  const isAsked = needs_you !== null && firstLine(needs_you.question) === title;

  return (
    <article
      data-card
      data-backlog={backlog ? id : undefined}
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
            draggable={backlog ? false : undefined}
            data-key="Enter"
            title={description}
            className={clsx(
              "flex min-w-0 flex-col rounded-sm touch:-my-3 touch:py-3",
              needs_you ? "hover:underline" : "after:absolute after:inset-0",
            )}
          >
            {!isAsked && (
              <span className="line-clamp-3 text-sm font-medium text-ink wrap-anywhere">{title}</span>
            )}{" "}
            <span className="truncate">
              {(needs_you || backlog) && project && project !== flow && `${project} · `}
              {nameOf(flowRun)}
            </span>
          </Link>
        </h3>
        {needs_you && spent && <span className="min-w-0 shrink-100 truncate tabular-nums">{spent} ·</span>}
        <RelativeTime bare at={since} className="shrink-0 tabular-nums" />
        <MessageButton flowRun={flowRun} />
      </div>
      {more && <p className="mt-0.5 line-clamp-2 text-muted wrap-anywhere">{more}</p>}
      {flowRun.follows && (
        <p className="mt-1 line-clamp-2 text-xs wrap-anywhere">
          <span className="text-muted">
            Follow-up of #{flowRun.follows}
            {flowRun.follow_up_about && ":"}
          </span>{" "}
          {flowRun.follow_up_about}
        </p>
      )}
      {flowRun.summary && <p className="mt-1 line-clamp-3 text-xs wrap-anywhere">{flowRun.summary}</p>}
      {flowRun.pull_request && <PullLine {...flowRun.pull_request} />}
      {needs_you && <CardChanges flowRun={flowRun} />}
      {flowRun.lane === "ended" && <Delivered flowRun={flowRun} />}
      {parent_id !== null && <ParentLink id={parent_id} />}
      {needs_you ? (
        <div className="mt-2.5 touch:[:is(a,button)+&]:mt-0">
          <WaitCard flowRun={flowRun} together />
        </div>
      ) : backlog ? (
        <BacklogProgress flowRun={flowRun} backlog={backlog} />
      ) : (
        <Progress flowRun={flowRun} facts={[project, spent].filter(Boolean).join(" · ")} />
      )}
    </article>
  );
});
