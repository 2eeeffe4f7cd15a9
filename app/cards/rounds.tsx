import { useQuery } from "@tanstack/react-query";
import { Minus, TrendingUp } from "lucide-react";
import { afresh, trpc } from "../client/api";
import { ChangeCounts } from "../diff/change-counts";
import { Ansi } from "../ui/ansi";
import { InlineError } from "../ui/field";
import { Folded } from "../ui/folded";
import { formatDuration, formatSpent } from "../ui/format";
import type { Waiting } from "./waiting";

/** The step's last rounds, for the person who decides whether it deserves more. */
export function Rounds({ flowRun: { id, needs_you: wait } }: { flowRun: Waiting }) {
  // Read afresh for each wait: the same step may come to its limit again.
  const { data, error } = useQuery(trpc.waits.rounds.queryOptions({ id, step: wait.step }, afresh));
  if (!data?.length)
    return <InlineError>{error && `The rounds could not be loaded. ${error.message}`}</InlineError>;
  const setUpMs = data.reduce((ms, round) => ms + round.set_up_ms, 0);
  return (
    <>
      <ol
        aria-label="Rounds"
        className="grid grid-cols-[auto_auto_1fr_auto_auto_auto] gap-x-2 rounded-md border text-xs tabular-nums md:gap-x-3"
      >
        {setUpMs > 0 && (
          <li className="col-span-full grid grid-cols-subgrid px-2.5 py-1 text-muted">
            <span className="col-span-4">Set-up</span>
            <span className="text-right">{formatDuration(setUpMs)}</span>
          </li>
        )}
        {data.map(({ number, run_id, outcome, changes, cost, progress }) => {
          const Trend = progress ? TrendingUp : Minus;
          const trend = progress ? "Made progress" : "No progress";
          return (
            <li
              key={run_id}
              className="col-span-full grid grid-cols-subgrid items-center px-2.5 py-1 not-first:border-t"
            >
              <span className="text-muted">
                <span className="max-md:sr-only">run </span>
                {number}
              </span>
              <span>
                {progress !== null && (
                  <Trend
                    role="img"
                    aria-hidden={false}
                    aria-label={trend}
                    className={`size-3.5 ${progress ? "text-success" : "text-warning"}`}
                  />
                )}
              </span>
              <span className="line-clamp-2 wrap-anywhere">{outcome}</span>
              <span className="text-right">
                {changes && changes.files > 0 && (
                  <ChangeCounts added={changes.added} removed={changes.removed} />
                )}
              </span>
              <span className="text-right text-muted">{formatDuration(cost.ms)}</span>
              <span className="text-right text-muted">{formatSpent(cost)}</span>
            </li>
          );
        })}
      </ol>
      <p aria-hidden className="-mt-1.5 flex items-center gap-1 text-xs text-muted">
        <TrendingUp className="size-3.5 text-success" /> progress
        <Minus className="ml-2 size-3.5 text-warning" /> no progress
      </p>
      {data.at(-1)?.failed && <LastFailure id={id} />}
    </>
  );
}

/** A count of failures does not tell a hard task from a wrong command. */
function LastFailure({ id }: { id: number }) {
  const events = useQuery(trpc.flowRuns.timeline.queryOptions({ id, limit: 30 }, afresh)).data?.items ?? [];
  const failure = events.find(
    (event) => event.type === "run_ended" && event.role === "step" && event.outcome === "failed",
  );
  if (!failure || !("error" in failure) || !failure.error?.trim().includes("\n")) return null;
  return (
    <details className="-my-1">
      <summary className="w-fit content-center text-xs text-muted hover:text-ink min-h-6 touch:min-h-11">
        How {failure.step} last failed
      </summary>
      <Folded end>
        <pre className="code-block mt-1">
          <Ansi>{failure.error}</Ansi>
        </pre>
      </Folded>
    </details>
  );
}
