import clsx from "clsx";
import { ChevronRight, FileDiff, Lightbulb, Save, Signpost } from "lucide-react";
import { useState } from "react";
import { AttachmentList } from "@/app/attachments/attachment-list";
import { ChangeCounts } from "@/app/diff/change-counts";
import { iconOf } from "@/app/flow-graph/kind-icons";
import { RunAgainFromStep } from "@/app/launcher/run-again-from-step";
import { Ansi } from "@/app/ui/ansi";
import { Button } from "@/app/ui/button";
import { Folded } from "@/app/ui/folded";
import { formatCost, formatDuration, formatTokens } from "@/app/ui/format";
import { Markdown } from "@/app/ui/markdown";
import { StatusIcon } from "@/app/ui/status-icon";
import { findStep } from "@/server/flows/find-step.ts";
import type { Json } from "@/server/flows/json.ts";
import type { Step } from "@/server/flows/step-kinds.ts";
import { oneLine, withoutMiddle } from "@/server/text/shorten.ts";
import { describeCounts, type FanOut } from "./fan-out";
import type { ItemOf, Run } from "./fold-history";
import { gistOf, messageIn } from "./gist";
import { HistoryRow, Time } from "./history-row";
import type { Overview } from "./overview";
import { Result } from "./result";
import { Todo } from "./todo";
import { Transcript } from "./transcript";

type Props = {
  flowRun: Overview;
  run: Run;
  /** What to say of a run that has no outcome in history, such as "is running". */
  state: string;
  fanOut?: FanOut;
  onReview(round: number): void;
};

const ERROR_LENGTH = 2000;

const advisers = {
  orchestrator: { name: "The Orchestrator", Icon: Signpost },
  proposer: { name: "The Proposer", Icon: Lightbulb },
  save: { name: "Saving the work", Icon: Save },
};

/** What an agent or an operation has to say, in Markdown. */
const wordsIn = (result: Json, step: Step | undefined) =>
  step?.kind === "prompt" && typeof result === "string" ? result.trim() : messageIn(result, step);

function outcomeOf(end: ItemOf<"run_ended">, kind: Step["kind"]): [verb: string, gist?: string | null] {
  switch (end.outcome) {
    case "result":
      return ["finished", gistOf(end.result, kind)];
    case "failed":
      return ["failed"];
    case "question":
      return ["ended with a question"];
    case "decision":
      return end.stop === null ? [`chose ${end.next}`, end.why] : ["proposed to stop", end.stop];
    case "proposal":
      return ["studied the flow run"];
  }
}

export function RunRow({ flowRun, run, state, fanOut, onReview }: Props) {
  const { end, role, step, live = false } = run;
  // The run at work shows by itself. Once the reader has touched it, it stays as they left it.
  const [chosen, setChosen] = useState<boolean>();
  const working = live && flowRun.lane !== "queued";
  const open = chosen ?? (working && role === "step" && !flowRun.needs_you && !flowRun.run?.children);
  const definition = findStep(flowRun.definition, step);
  const kind = definition?.kind ?? "run";
  const said = end?.outcome === "result" && wordsIn(end.result, definition);
  const { name, Icon } = role === "step" ? { name: step, Icon: iconOf(kind) } : advisers[role];
  const [verb, gist] = end ? outcomeOf(end, kind) : [run.cutOff ?? state];
  const failed = end?.outcome === "failed";
  const { usage, changes } = end ?? {};
  const result = { id: flowRun.id, seq: end?.seq ?? 0, prose: kind === "prompt" };

  return (
    <HistoryRow
      mark={
        working && !flowRun.needs_you ? (
          <StatusIcon status="working" />
        ) : (
          <Icon className={failed ? "text-danger" : end ? "text-success" : "text-muted"} />
        )
      }
    >
      <button
        type="button"
        aria-expanded={open}
        onClick={() => setChosen(!open)}
        className="group -mx-1.5 flex w-[calc(100%+0.75rem)] flex-wrap items-center gap-x-3 rounded-md px-1.5 py-2 text-left hover:bg-ink/5 touch:py-3"
      >
        <span className="flex min-w-0 flex-1 items-center gap-1 whitespace-nowrap text-muted">
          <span className="truncate font-medium text-ink">{name}</span>{" "}
          <span className={clsx("truncate", failed && "text-danger")}>{verb}</span>
          <ChevronRight className="size-3.5 shrink-0 group-aria-expanded:rotate-90" />{" "}
          {gist && !said && <span className="min-w-0 flex-1 truncate">{oneLine(gist, 160)}</span>}
        </span>{" "}
        {usage && (
          <span className="flex gap-3 text-xs text-muted tabular-nums max-md:order-last max-md:w-full">
            {changes?.files ? <ChangeCounts added={changes.added} removed={changes.removed} /> : null}{" "}
            {usage.usd !== 0 && <span>{formatCost(usage)}</span>}{" "}
            {kind !== "flow" && <span>{formatDuration(usage.ms)}</span>}
          </span>
        )}{" "}
        {run.at && <Time at={run.at} />}
      </button>
      {said && !open && (
        <div className="card mb-2 px-3 py-2">
          <Folded>
            <Markdown>{said}</Markdown>
          </Folded>
        </div>
      )}
      {failed && !open && (
        <div className="mb-2">
          <Folded end>
            <pre className="code-block">
              <Ansi>{withoutMiddle(end.error.trim(), ERROR_LENGTH)}</Ansi>
            </pre>
          </Folded>
        </div>
      )}
      {fanOut && fanOut.total > 1 && <p className="mb-2 text-muted tabular-nums">{describeCounts(fanOut)}</p>}
      {end?.outcome === "result" && end.attachments && (
        <div className="mb-2">
          <AttachmentList large label="Screenshots" files={end.attachments} />
        </div>
      )}
      {open && (
        <section
          aria-label={`Run ${run.id} of ${name}`}
          onPointerDown={() => setChosen(true)}
          onWheel={() => setChosen(true)}
          onFocus={() => setChosen(true)}
          className="card relative mt-1 mb-3 divide-y overflow-clip max-md:-ml-7"
        >
          {!live && kind === "prompt" && <Todo id={flowRun.id} runId={run.id} className="px-3 py-2" />}
          <Transcript
            id={flowRun.id}
            runId={run.id}
            live={live}
            ofAgent={kind === "prompt" || role !== "step"}
          />
          {(end?.outcome === "result" || end?.outcome === "failed") && (
            <div className="px-3 pt-1 pb-3">
              {end.outcome === "result" ? (
                <Result {...result} title="Result" value={end.result} />
              ) : (
                <Result {...result} title="Error" value={end.error} prose={false} failed />
              )}
            </div>
          )}
          {/* What a person can do with an ended run. */}
          {end && (
            <div className="flex flex-wrap items-center gap-2 px-3 py-2">
              <p className="mr-auto text-xs text-muted tabular-nums">
                {[
                  `Run id ${run.id}`,
                  usage && formatDuration(usage.ms),
                  usage && usage.usd !== 0 && formatCost(usage),
                  usage?.usd !== null && usage?.tokens && formatTokens(usage.tokens),
                ]
                  .filter(Boolean)
                  .join(" · ")}
              </p>
              {changes?.files ? (
                <Button onClick={() => onReview(run.id)}>
                  <FileDiff /> <ChangeCounts {...changes} />
                </Button>
              ) : null}
              {role === "step" && flowRun.parent_id === null && (
                <RunAgainFromStep flowRunId={flowRun.id} step={step} runId={run.id} />
              )}
            </div>
          )}
        </section>
      )}
    </HistoryRow>
  );
}
