import { keepPreviousData } from "@tanstack/react-query";
import { ChevronRight, Cog } from "lucide-react";
import { type ReactNode, useState } from "react";
import { trpc } from "@/app/client/api";
import { touches, useLiveQuery } from "@/app/client/live";
import { QueryState } from "@/app/ui/query-state";
import { counted } from "@/server/text/counted.ts";
import { EventRow } from "./event-row";
import type { FanOut } from "./fan-out";
import { foldRoutine, type Run, rowsOf, type ShownEvent } from "./fold-history";
import { HistoryRow } from "./history-row";
import type { Overview } from "./overview";
import { Pager, usePages } from "./pager";
import { RunRow } from "./run-row";
import { Ticket } from "./ticket";

const PAGE = 200;

/** Events are numbered without gaps. These cursors make the oldest page a full one. */
function cursorsOf(events: number): string[] {
  const count = Math.ceil(events / PAGE) - 1;
  return Array.from({ length: count }, (_, index) => String((count - index) * PAGE + 1));
}

const keyOf = (row: Run | ShownEvent) => (row.type === "run" ? `run ${row.id}` : row.seq);

type Props = { flowRun: Overview; fanOuts: FanOut[]; onReview(round: number): void };

/** What has happened, as a conversation: the ticket, and then a page of the rest in order, at first the last one. */
export function History({ flowRun, fanOuts, onReview }: Props) {
  const { id, run: current, needs_you, lane } = flowRun;
  const pages = usePages();
  const isNewest = pages.cursor === undefined;
  const options = trpc.flowRuns.timeline.queryOptions(
    { id, limit: PAGE, cursor: pages.cursor },
    { placeholderData: keepPreviousData, gcTime: 0 },
  );
  const page = useLiveQuery(options, (change) => isNewest && touches(id)(change));

  function describeState(run: Run): string {
    if (run.role === "save" && !run.live) return "ended";
    if (!run.live) return isNewest ? "was cut short" : "started";
    if (current?.setting_up) return "waits for the project’s set-up";
    if (current?.no_worker) return "waits for a worker";
    if (current?.held) return "waits for another flow run’s card";
    if (lane === "queued") return current?.paused ? "goes on after the pause" : "is queued";
    return needs_you && run.role !== "proposer" ? "is waiting" : "is running";
  }

  const rows = rowsOf(page.data?.items ?? []).filter(({ type }) => type !== "started");
  const runs = rows.filter((row) => row.type === "run");
  const proposer = isNewest && needs_you?.proposing && runs.findLast(({ role }) => role === "proposer");
  for (const run of runs) run.live = !run.end && !run.cutOff && (run.id === current?.id || run === proposer);
  // The run at work comes last, next to the message box.
  const isAtWork = (row: Run | ShownEvent) => Number(row.type === "run" && row.live === true && !needs_you);
  rows.sort((a, b) => isAtWork(a) - isAtWork(b));
  // A queued run is not in history yet, and one that has asked many times began on an older page.
  if (isNewest && current && !runs.some((run) => run.id === current.id))
    rows.push({ type: "run", id: current.id, role: current.role, step: flowRun.step, live: true });

  const draw = (row: Run | ShownEvent) =>
    row.type === "run" ? (
      <RunRow
        key={keyOf(row)}
        flowRun={flowRun}
        run={row}
        state={describeState(row)}
        fanOut={fanOuts.find(({ run_id }) => run_id === row.id)}
        onReview={onReview}
      />
    ) : (
      <EventRow key={keyOf(row)} event={row} bare={isRepeated(row, flowRun)} />
    );

  return (
    <QueryState query={page}>
      {({ next_cursor }) => (
        <>
          <ol aria-label="History">
            <Ticket flowRun={flowRun} />
            {next_cursor && (
              <li>
                <Pager
                  only="older"
                  label="Older history"
                  pages={pages}
                  next={next_cursor}
                  all={() => cursorsOf(flowRun.events)}
                />
              </li>
            )}
            {foldRoutine(rows, flowRun.definition).map((entry) =>
              entry.type === "routine" ? (
                <Routine key={entry.rows.map(keyOf)[0]} rows={entry.rows} draw={draw} />
              ) : (
                draw(entry)
              ),
            )}
          </ol>
          <Pager only="newer" label="Newer history" pages={pages} next={next_cursor} />
        </>
      )}
    </QueryState>
  );
}

/** The card at the top says it already. */
const isRepeated = (row: ShownEvent, { needs_you }: Overview) =>
  row.type === "wait" && row.wait_id === needs_you?.wait_id;

/** One quiet line for routine rows, which are drawn only once it is opened. */
function Routine({ rows, draw }: { rows: (Run | ShownEvent)[]; draw(row: Run | ShownEvent): ReactNode }) {
  const [open, setOpen] = useState(false);
  const steps = new Set(rows.flatMap((row) => (row.type === "run" && row.role === "step" ? row.step : [])));
  return (
    <>
      <HistoryRow mark={<Cog className="text-muted" />}>
        <button
          type="button"
          aria-expanded={open}
          onClick={() => setOpen(!open)}
          className="group flex min-h-9 max-w-full items-center gap-1 text-xs text-muted hover:text-ink touch:min-h-11"
        >
          <span className="truncate">
            {counted(rows.length, "routine event")}
            {steps.size > 0 && `: ${[...steps].slice(0, 10).join(", ")}`}
          </span>
          <ChevronRight className="size-3.5 shrink-0 group-aria-expanded:rotate-90" />
        </button>
      </HistoryRow>
      {open && rows.map(draw)}
    </>
  );
}
