"use client";

import { causes } from "@/server/engine/waits.ts";
import type { FlowRunSummary } from "@/server/flow-runs/views.ts";
import { AttachmentList } from "../attachments/attachment-list";
import { useMe } from "../client/me";
import { Badge } from "../ui/badge";
import { loadLater } from "../ui/load-later";
import { ActionButtons, OptionButtons } from "./action-buttons";
import { draftOf } from "./action-draft";
import { EarlierAnswers } from "./earlier-answers";
import { LeadUp } from "./lead-up";
import { Owner, useClaimNews } from "./owner";
import { Proposal, useProposalChange } from "./proposal";
import { Question } from "./question";
import { useTapGuard } from "./use-tap-guard";
import { useWait, type WaitState } from "./use-wait";
import { WaitDetail } from "./wait-detail";
import { WaitForm } from "./wait-form";
import { isWaiting, type Waiting } from "./waiting";

const AnswerTogether = loadLater(async () => (await import("./answer-together")).AnswerTogether);

/** A wait with all that a person needs to settle it. The caller gives it a frame and a heading. */
export function WaitCard({ flowRun }: { flowRun: FlowRunSummary }) {
  // Nothing that was typed or opened for one wait carries over to the next.
  return isWaiting(flowRun) && <OpenWait key={flowRun.needs_you.wait_id} flowRun={flowRun} />;
}

function OpenWait({ flowRun }: { flowRun: Waiting }) {
  useClaimNews(flowRun);
  return <WaitBody flowRun={flowRun} state={useWait(flowRun)} />;
}

type BodyProps = {
  flowRun: Waiting;
  state: WaitState;
  /** Offers to answer the other cards with this question too. */
  together?: boolean;
};

/** Why it waits, the evidence and the proposal, and below all of that the buttons. */
export function WaitBody({ flowRun, state, together }: BodyProps) {
  const wait = flowRun.needs_you;
  const { canAct } = useMe();
  const ref = useTapGuard<HTMLDivElement>(wait.proposal?.run_id);
  const { questionRef, draft, open, alsoFor, setAlsoFor, askedToPropose, setAskedToPropose } = state;
  const change = useProposalChange(wait, askedToPropose, () => setAskedToPropose(false));
  const answerable = canAct && wait.actions.includes("answer");
  const { label, trouble } = causes[wait.cause];

  return (
    <div ref={ref} className="flex flex-col gap-2.5">
      <div className="flex items-center gap-2">
        <Badge tone={trouble ? "danger" : "accent"}>{label}</Badge>
        <span className="mr-auto truncate text-xs text-muted">
          {wait.cause !== "approval" && !flowRun.terminal && (
            <>
              Step <code>{wait.step}</code>
            </>
          )}
        </span>
        <Owner wait={wait} />
      </div>
      <div ref={questionRef} className="contents">
        <Question wait={wait} />
        <WaitDetail flowRun={flowRun} />
      </div>
      {wait.cause === "question" && <LeadUp flowRun={flowRun} />}
      {wait.cause === "question" && <AttachmentList large label="Screenshots" files={flowRun.screenshots} />}
      <Proposal
        wait={wait}
        {...change}
        onEdit={canAct ? (action) => open(action.action, draftOf(action)) : undefined}
      />
      {canAct && <ActionButtons flowRun={flowRun} state={state} unread={change.before !== null} />}
      {!answerable && wait.options && <OptionButtons options={wait.options} acting={null} />}
      {answerable && (!wait.strict || draft?.form) && (
        <EarlierAnswers
          flowRun={flowRun}
          all={draft?.form === "answer"}
          onPick={(answer) => open("answer", { answer })}
        />
      )}
      {answerable && together && wait.cause === "question" && (
        <AnswerTogether flowRun={flowRun} chosen={alsoFor} onChange={setAlsoFor} />
      )}
      {canAct && <WaitForm flowRun={flowRun} state={state} />}
    </div>
  );
}
