import { memo } from "react";
import type { Card } from "@/server/flow-runs/board/read-column.ts";
import { nameOf } from "../cards/name-of";
import { useProjectName } from "../client/projects";
import { MessageButton } from "../messages/message-dialog";
import { formatAnyCost } from "../ui/format";
import { Link } from "../ui/link";
import { loadLater } from "../ui/load-later";
import { RelativeTime } from "../ui/relative-time";
import { Progress } from "./progress";
import { WorkNotes } from "./work-notes";

const BacklogProgress = loadLater(async () => (await import("../backlog/backlog-progress")).BacklogProgress);
const Delivered = loadLater(async () => (await import("./delivered")).Delivered);
const SessionProgress = loadLater(async () => (await import("../terminal/session-progress")).SessionProgress);

/** A flow run that needs nobody. The whole card leads to its page. */
export const BoardCard = memo(function BoardCard({ flowRun }: { flowRun: Card }) {
  const { id, title, backlog, cost, since } = flowRun;
  const project = useProjectName(flowRun.project_id);

  return (
    <article
      data-card
      data-backlog={backlog ? id : undefined}
      tabIndex={-1}
      aria-label={nameOf(flowRun)}
      className="card relative scroll-my-1 px-2.5 py-2 -outline-offset-1 hover:border-line-strong"
    >
      <h3 className="font-medium">
        <Link
          href={`/flow-runs/${id}`}
          draggable={backlog ? false : undefined}
          data-key="Enter"
          className="block rounded-sm after:absolute after:inset-0 touch:-my-3 touch:py-3"
        >
          <span className="line-clamp-2 wrap-anywhere">{title}</span>
        </Link>
      </h3>
      <div className="flex items-center gap-1 text-xs text-muted tabular-nums">
        <span className="truncate">{project ?? flowRun.flow}</span>{" "}
        <span className="mr-auto shrink-0">
          #{id} · <RelativeTime bare at={since} />
        </span>
        <MessageButton flowRun={flowRun} />
      </div>
      <WorkNotes flowRun={flowRun} />
      {flowRun.lane === "ended" && <Delivered flowRun={flowRun} />}
      {backlog ? (
        <BacklogProgress flowRun={flowRun} backlog={backlog} />
      ) : flowRun.terminal && flowRun.lane === "running" ? (
        <SessionProgress session={flowRun.terminal} />
      ) : (
        <Progress flowRun={flowRun} spent={formatAnyCost(cost)} />
      )}
    </article>
  );
});
