import { ListChecks, Pause } from "lucide-react";
import type { Card } from "@/server/flow-runs/board/read-column.ts";
import { StopButton } from "../cards/stop-button";
import { TryNowButton } from "../cards/try-now-button";
import { useTapGuard } from "../cards/use-tap-guard";
import { trpc } from "../client/api";
import { useTodo } from "../client/flow-run";
import { touchesAny, useLiveQuery } from "../client/live";
import { formatTime } from "../ui/format";
import { StatusIcon } from "../ui/status-icon";

const REST_MS = 1500;
const endings = { done: "Done", failed: "Failed", stopped: "Stopped" };

/** Where a flow run that needs nobody stands. */
export function Progress({ flowRun, spent }: { flowRun: Card; spent: string | null }) {
  const { id, status, lane, step, run } = flowRun;
  const ref = useTapGuard<HTMLDivElement>();
  const ended = status === "done" || status === "failed" || status === "stopped";
  const doing = run?.setting_up ? "Setting up" : run?.role === "orchestrator" ? "Orchestrator" : step;
  const icon = run?.waiting ? "in_review" : lane === "running" ? "working" : "queued";

  return (
    <div ref={ref} className="mt-1.5 flex flex-col gap-1 text-xs text-muted">
      {lane === "running" && run?.kind === "prompt" && !run.setting_up && <Todo id={id} runId={run.id} />}
      {run?.children && <ChildCounts id={id} />}
      {run?.paused && (
        <p className="line-clamp-4 rounded bg-warning-soft px-1.5 py-1 text-warning wrap-anywhere">
          <Pause className="mr-1 inline size-3 align-[-1px]" />
          Paused until {formatTime(run.paused.until)}: {run.paused.reason}
        </p>
      )}
      {run?.waiting && <p className="line-clamp-4 wrap-anywhere">{run.waiting.reason}</p>}
      {(run?.paused || lane === "in_review") && (
        <TryNowButton flowRunId={id} className="relative self-start text-xs!" />
      )}
      {run?.paused_above && <p>Paused with its parent.</p>}
      {run?.no_worker && <p className="text-warning wrap-anywhere">{run.no_worker}</p>}
      {run?.held && <p>Waits for a shared budget or a host. Its card is on another flow run.</p>}
      <div className="flex items-center gap-1.5">
        <StatusIcon status={ended ? status : icon} />
        <span className="truncate text-ink">
          {ended ? endings[status] : doing}
          {flowRun.stopped_by && ` by ${flowRun.stopped_by}`}
        </span>
        <span className="ml-auto shrink-100 truncate tabular-nums">{spent}</span>
        {!ended && (
          <StopButton
            flowRun={flowRun}
            variant="ghost"
            className="relative -my-1 -mr-1.5 px-1.5! text-xs! touch:-my-2"
          />
        )}
      </div>
    </div>
  );
}

/** The agent's own checklist, in one line. */
function Todo({ id, runId }: { id: number; runId: number }) {
  const todo = useTodo(id, runId, REST_MS);
  if (!todo) return null;
  const { items, done, current } = todo;
  return (
    <p className="flex items-center gap-1.5">
      <ListChecks className="size-3.5 shrink-0" />
      <span className="shrink-0 text-ink tabular-nums">
        Todo {done}/{items.length}
      </span>{" "}
      <span className="truncate">{items[current]?.content}</span>
    </p>
  );
}

function ChildCounts({ id }: { id: number }) {
  const { data: counts = {} } = useLiveQuery(trpc.inspect.children.queryOptions({ id }), touchesAny, REST_MS);
  const total = Object.values(counts).reduce((sum, count) => sum + count, 0);
  if (total === 0) return null;
  const { done = 0, waiting } = counts;
  return (
    <p className="tabular-nums">
      {total} started · {done} done
      {waiting && (
        <span className="text-accent">
          {" "}
          · {waiting} {waiting === 1 ? "needs" : "need"} you
        </span>
      )}
    </p>
  );
}
