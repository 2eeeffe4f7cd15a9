import { useQuery } from "@tanstack/react-query";
import clsx from "clsx";
import { trpc } from "@/app/client/api";
import { Folded } from "@/app/ui/folded";
import { QueryState } from "@/app/ui/query-state";
import { StatusIcon } from "@/app/ui/status-icon";
import { findStep } from "@/server/flows/find-step.ts";
import { type FanOut, FanOutItems } from "./fan-out";
import { messageIn } from "./gist";
import type { Overview } from "./overview";
import { Result } from "./result";

/** Why a flow run failed or was stopped. */
export function Ending({ flowRun, fanOuts }: { flowRun: Overview; fanOuts: FanOut[] }) {
  const { id, status, definition, parent_id, summary } = flowRun;
  const query = useQuery(trpc.inspect.ending.queryOptions({ id }, { staleTime: Infinity }));
  const failed = status === "failed";
  return (
    <QueryState query={query}>
      {(ending) => {
        if (!ending) return null;
        const { by, asked, outcomes } = ending;
        const [cause] = outcomes;
        const step = cause?.step ?? ending.step;
        const fanOut = fanOuts.find((each) => each.step === step && each.troubled.length > 0);
        const stopped = by
          ? `${by} stopped it`
          : `It was stopped${parent_id === null ? "" : " by its parent"}`;
        const failure = cause?.error ? `${step} failed` : `The flow ended as failed after ${step}`;
        return (
          <section
            aria-label="Cause"
            className={clsx("card flex flex-col gap-1.5 p-3 md:px-4", failed && "border-danger/40")}
          >
            <h2 className="flex items-center gap-1.5 font-semibold wrap-anywhere">
              <StatusIcon status={failed ? "failed" : "stopped"} />
              {failed ? failure : `${stopped} at ${step}`}
            </h2>
            {failed && summary && !cause?.error && <p className="wrap-anywhere">{summary}</p>}
            {asked && (
              <Folded short>
                <p className="text-xs text-muted">Its card said</p>
                <p className="whitespace-pre-wrap wrap-anywhere">{asked}</p>
              </Folded>
            )}
            {fanOut && <FanOutItems fanOut={fanOut} className="rounded-md border" />}
            {outcomes.map(({ step, seq, result, error }) => {
              const own = findStep(definition, step);
              const value = error ?? messageIn(result, own) ?? result;
              if (value === null || value === "") return null;
              const title = `${error ? "Error" : "Result"}, from ${step}`;
              const prose = !error && own?.kind !== "run";
              return <Result key={seq} {...{ id, seq, title, value, prose }} failed={Boolean(error)} />;
            })}
          </section>
        );
      }}
    </QueryState>
  );
}
