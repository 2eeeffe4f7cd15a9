import { ArrowDown, Pause } from "lucide-react";
import { TryNowButton } from "@/app/cards/try-now-button";
import { WaitCard } from "@/app/cards/wait-card";
import { setQuery } from "@/app/client/address";
import { SessionState } from "@/app/terminal/session-progress";
import { Button } from "@/app/ui/button";
import { Folded } from "@/app/ui/folded";
import { formatTime } from "@/app/ui/format";
import { Link } from "@/app/ui/link";
import { Markdown } from "@/app/ui/markdown";
import { Ending } from "./ending";
import { type FanOut, FanOutItems } from "./fan-out";
import type { Overview } from "./overview";
import { LastResult } from "./result";
import { Todo } from "./todo";

type Props = { flowRun: Overview; fanOuts: FanOut[]; resultSeq: number | null };

/** The top of the page: why the flow run waits, why it ended, or what it is doing. */
export function StatusPanel({ flowRun, fanOuts, resultSeq }: Props) {
  const { id, status, step, run, needs_you } = flowRun;
  if (status === "failed" || status === "stopped") return <Ending flowRun={flowRun} fanOuts={fanOuts} />;
  if (status === "done") return resultSeq && <LastResult flowRun={flowRun} seq={resultSeq} />;
  if (flowRun.terminal && !needs_you)
    return (
      <div className="card flex flex-col gap-2 p-3">
        <SessionState session={flowRun.terminal} />
        {flowRun.terminal.last_words && (
          <Folded>
            <Markdown>{flowRun.terminal.last_words}</Markdown>
          </Folded>
        )}
      </div>
    );
  const fanOut = fanOuts.find((each) => (run ? each.run_id === run.id : each.step === step));
  const isHeldUp = needs_you
    ? needs_you.cause === "failed" && fanOut?.troubled.length
    : fanOut?.counts.waiting;
  return (
    <>
      {run?.paused && <Paused id={id} {...run.paused} />}
      {run?.waiting && (
        <div role="status" className="card flex items-center gap-2 p-3">
          <p className="min-w-0 flex-1 wrap-anywhere">{run.waiting.reason}</p>
          <TryNowButton flowRunId={id} />
        </div>
      )}
      {run?.no_worker && (
        <p role="status" className="notice wrap-anywhere">
          {run.no_worker}
        </p>
      )}
      {run?.held && (
        <p role="status" className="notice">
          It waits for a budget or a host that it shares with other flow runs. One{" "}
          <Link href="/" className="underline">
            card on the board
          </Link>{" "}
          settles that for all of them.
        </p>
      )}
      {needs_you && (
        <section data-card aria-label="Needs you" className="card border-accent-line p-3 md:p-4">
          <WaitCard flowRun={flowRun} />
        </section>
      )}
      {fanOut && isHeldUp ? <FanOutItems fanOut={fanOut} className="card border-accent-line" /> : null}
      {flowRun.lane === "running" && !run?.waiting && !isHeldUp && <Working flowRun={flowRun} />}
    </>
  );
}

function Working({ flowRun: { id, step, run } }: { flowRun: Overview }) {
  function showLatest() {
    setQuery({ tab: "" });
    requestAnimationFrame(() => document.querySelector("main")?.scrollTo({ top: 1e9 }));
  }
  return (
    <div className="card divide-y">
      <div className="flex items-center justify-between gap-2 py-1 pr-1 pl-3">
        <p className="truncate text-muted">
          {run?.role === "step" ? "Now at" : "Now after"} <span className="font-medium text-ink">{step}</span>
        </p>
        <Button variant="ghost" onClick={showLatest}>
          <ArrowDown /> Latest
        </Button>
      </div>
      {run?.kind === "prompt" && <Todo id={id} runId={run.id} className="px-3 py-2" />}
    </div>
  );
}

function Paused({ id, until, reason }: { id: number; until: string; reason: string }) {
  return (
    <div role="status" className="flex gap-2 notice">
      <Pause className="mt-0.75 size-3.5 shrink-0" />
      <div className="min-w-0 flex-1 wrap-anywhere">
        <p className="font-medium">Paused by a limit until {formatTime(until)}.</p>
        <p>{reason}</p>
      </div>
      <TryNowButton flowRunId={id} className="self-start" />
    </div>
  );
}
