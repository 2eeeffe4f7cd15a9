import { RotateCcw, Save } from "lucide-react";
import { EditButton, HoldButtons } from "@/app/backlog/backlog-buttons";
import { describePlace } from "@/app/backlog/waits-for";
import { nameOf } from "@/app/cards/name-of";
import { PreviewButton } from "@/app/cards/preview-button";
import { StopButton } from "@/app/cards/stop-button";
import { useWorkspace } from "@/app/client/flow-run";
import { useMe } from "@/app/client/me";
import { useProjectName } from "@/app/client/projects";
import { LandButtons, LandHint } from "@/app/diff/land-buttons";
import { PullRequestLink } from "@/app/diff/workspace-line";
import { openLauncher } from "@/app/launcher/open-launcher";
import { PauseButton } from "@/app/messages/pause-button";
import { usePageTitle } from "@/app/shell/page-title";
import { SessionLine } from "@/app/terminal/session-line";
import { ShareButton } from "@/app/terminal/share-button";
import { Button, buttonClass } from "@/app/ui/button";
import { FlowRunLink, ParentLink } from "@/app/ui/flow-run-link";
import { formatDuration, formatSpent } from "@/app/ui/format";
import { Link } from "@/app/ui/link";
import { RelativeTime } from "@/app/ui/relative-time";
import { StatusBadge } from "@/app/ui/status-badge";
import { hasEnded } from "@/server/engine/state.ts";
import { describeBudget } from "@/server/engine/usage.ts";
import { FLOW_NAME } from "@/server/flows/flow-name.ts";
import { pullStatuses } from "@/server/forges/replies.ts";
import type { Overview } from "./overview";

export function Header({ flowRun }: { flowRun: Overview }) {
  const { id, flow, title, description, project_id, parent_id, args, cost, started_at, terminal } = flowRun;
  const { canAct, isAdmin } = useMe();
  const workspace = useWorkspace(id);
  const pullRequest = workspace?.pull_request;
  const project = useProjectName(project_id);
  const ended = hasEnded(flowRun);
  // A save, a trial and an item of `for_each` go by names that no file can have, so no launcher knows them.
  const reusable = ended && FLOW_NAME.test(flow);
  usePageTitle(title);
  // An agent that has reported no usage has not used none.
  const unreported =
    !cost.tokens &&
    (cost.usd === null || (cost.usd === 0 && flowRun.lane === "running" && flowRun.run?.kind === "prompt"));
  const facts = {
    Project: project,
    Started: <RelativeTime at={started_at} />,
    "Run again from": flowRun.forked_from && <FlowRunLink id={flowRun.forked_from} />,
    Backlog: flowRun.backlog && describePlace(flowRun.backlog),
    After: flowRun.after.length > 0 && (
      <span className="flex flex-wrap gap-x-1.5">
        {flowRun.after.map((each) => (
          <FlowRunLink key={each} id={each} />
        ))}
      </span>
    ),
    Issue: flowRun.issue && (
      <a href={flowRun.issue.url} target="_blank" rel="noopener noreferrer" className="link">
        #{flowRun.issue.number}
      </a>
    ),
    "Follows up": flowRun.follows && <FlowRunLink id={flowRun.follows} />,
    "Followed up by": flowRun.followed_by && <FlowRunLink id={flowRun.followed_by} />,
    "Pull request": flowRun.pull_request?.status && pullStatuses[flowRun.pull_request.status],
    "Work time": formatDuration(cost.ms),
    Cost: formatSpent(unreported ? { ...cost, usd: null } : cost),
    Tokens: unreported ? "unknown" : cost.tokens.toLocaleString("en-US"),
    Budget: flowRun.budget && describeBudget(flowRun.budget),
  };

  return (
    <div className="flex flex-col gap-3">
      <div className="flex flex-wrap items-start justify-between gap-3">
        <div className="min-w-0 flex-1 basis-96">
          {parent_id !== null && <ParentLink id={parent_id} />}
          <h1 className="text-lg/6 font-semibold tracking-tight wrap-anywhere">{title}</h1>
          <div className="mt-1 flex items-start gap-2.5 text-muted">
            <span role="status" aria-label="Status" className="flex shrink-0">
              <StatusBadge flowRun={flowRun} />
            </span>
            <p className="min-w-0 truncate">
              {nameOf(flowRun)}
              {title !== description && description && (
                <span className="max-md:hidden"> · {description}</span>
              )}
            </p>
          </div>
        </div>
        <div className="flex flex-wrap gap-2 empty:hidden">
          {pullRequest && <PullRequestLink {...pullRequest} />}
          <LandButtons flowRun={flowRun} />
          {workspace && !workspace.removed && <PreviewButton flowRun={flowRun} />}
          <PauseButton flowRun={flowRun} />
          {terminal && <ShareButton id={id} session={terminal} />}
          <HoldButtons flowRun={flowRun} />
          {parent_id === null && <EditButton flowRun={flowRun} data-key={undefined} />}
          {/* A wait's card has its own Stop. */}
          {!ended && !flowRun.needs_you && <StopButton flowRun={flowRun} />}
          {reusable && isAdmin && (
            <Link href={`/flows/new?from=${id}`} className={buttonClass()}>
              <Save /> <span className="max-md:sr-only">Save as flow</span>
            </Link>
          )}
          {reusable && canAct && (
            <Button variant="primary" onClick={() => openLauncher({ flow, project: project_id, args })}>
              <RotateCcw /> Run again
            </Button>
          )}
        </div>
      </div>
      {terminal ? (
        <SessionLine session={terminal} />
      ) : (
        <dl className="flex flex-wrap gap-x-5 gap-y-0.5 text-xs tabular-nums">
          {Object.entries(facts).map(
            ([name, value]) =>
              value && (
                <div key={name} className="flex gap-1.5">
                  <dt className="text-muted">{name}</dt>
                  <dd className="font-medium wrap-anywhere">{value}</dd>
                </div>
              ),
          )}
        </dl>
      )}
      <LandHint flowRun={flowRun} />
    </div>
  );
}
