import { keepPreviousData } from "@tanstack/react-query";
import { trpc } from "@/app/client/api";
import { touches, useLiveQuery } from "@/app/client/live";
import { QueryState } from "@/app/ui/query-state";
import { EventRow } from "./event-row";
import { type Run, rowsOf } from "./fold-history";
import type { Overview } from "./overview";
import { Pager, usePages } from "./pager";
import { RunRow } from "./run-row";

const PAGE = 100;

/** Events are numbered without gaps. These cursors make the oldest page a full one. */
function cursorsOf(events: number): string[] {
  const count = Math.ceil(events / PAGE) - 1;
  return Array.from({ length: count }, (_, index) => String((count - index) * PAGE + 1));
}

type Props = { flowRun: Overview; onReview(round: number): void };

/** What has happened, the newest first. */
export function History({ flowRun, onReview }: Props) {
  const { id, run: current, needs_you, lane } = flowRun;
  const pages = usePages();
  const isNewest = pages.cursor === undefined;
  const options = trpc.flowRuns.timeline.queryOptions(
    { id, limit: PAGE, cursor: pages.cursor },
    { placeholderData: keepPreviousData, gcTime: 0 },
  );
  const page = useLiveQuery(options, (change) => isNewest && touches(id)(change));

  const isLive = (run: Run) =>
    !run.end && !run.cutOff && (run.id === current?.id || (run.role === "proposer" && run === lastProposer));
  function standingOf(run: Run): string {
    if (!isLive(run)) return isNewest ? "was cut short" : "started";
    if (current?.setting_up) return "waits for the project’s set-up";
    if (current?.no_worker) return "waits for a worker";
    if (current?.held) return "waits for another flow run’s card";
    if (lane === "queued") return current?.paused ? "goes on after the pause" : "is queued";
    return needs_you && run.role !== "proposer" ? "is waiting" : "is running";
  }

  const rows = rowsOf(page.data?.items ?? []);
  const runs = rows.filter((row) => row.type === "run");
  const lastProposer = isNewest && needs_you?.proposing && runs.find(({ role }) => role === "proposer");
  // A queued run is not in history yet, and one that has asked many times began on an older page.
  if (isNewest && current && !runs.some((run) => run.id === current.id))
    rows.unshift({ type: "run", id: current.id, role: current.role, step: flowRun.step });

  return (
    <QueryState query={page}>
      {({ next_cursor }) => (
        <>
          <ol aria-label="History">
            {rows.map((row) =>
              row.type === "run" ? (
                <RunRow
                  key={`run ${row.id}`}
                  flowRun={flowRun}
                  run={row}
                  live={isLive(row)}
                  standing={standingOf(row)}
                  onReview={onReview}
                />
              ) : (
                <EventRow key={row.seq} event={row} />
              ),
            )}
          </ol>
          <Pager
            label="Pages of history"
            pages={pages}
            next={next_cursor}
            all={() => cursorsOf(flowRun.events)}
          />
        </>
      )}
    </QueryState>
  );
}
