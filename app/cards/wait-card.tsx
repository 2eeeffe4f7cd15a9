"use client";

import { causes } from "@/server/engine/waits.ts";
import type { FlowRunSummary } from "@/server/flow-runs/views.ts";
import { AttachmentList } from "../attachments/attachment-list";
import { useMe } from "../client/me";
import { Badge } from "../ui/badge";
import { Button } from "../ui/button";
import { loadLater } from "../ui/load-later";
import { ActionButtons, OptionButtons } from "./action-buttons";
import { draftOf } from "./action-draft";
import { ClaimMenu } from "./claim-menu";
import { EarlierAnswers } from "./earlier-answers";
import { LeadUp } from "./lead-up";
import { Proposal } from "./proposal";
import { Question } from "./question";
import { isWaiting, type Waiting } from "./use-act";
import { useSteady } from "./use-steady";
import { useWait } from "./use-wait";
import { WaitDetail } from "./wait-detail";
import { WaitForm } from "./wait-form";

const AnswerTogether = loadLater(async () => (await import("./answer-together")).AnswerTogether);

type Props = {
  flowRun: FlowRunSummary;
  /** Offers to answer the other cards with this question too. */
  together?: boolean;
};

/** A wait with all that a person needs to settle it. The caller gives it a frame and a heading. */
export function WaitCard({ flowRun, together }: Props) {
  // Nothing that was typed or opened for one wait carries over to the next.
  return (
    isWaiting(flowRun) && <OpenWait key={flowRun.needs_you.wait_id} flowRun={flowRun} together={together} />
  );
}

function OpenWait({ flowRun, together }: Props & { flowRun: Waiting }) {
  const wait = flowRun.needs_you;
  const { canAct } = useMe();
  const ref = useSteady<HTMLDivElement>(wait.proposal?.run_id);
  const state = useWait(flowRun);
  const { acting, asked, draft, open, alsoFor, setAlsoFor, askedToPropose, setAskedToPropose } = state;

  const answerable = canAct && wait.actions.includes("answer");

  return (
    <div ref={ref} data-acting={acting.busy ?? undefined} className="flex flex-col gap-2.5">
      <div className="flex min-h-6 items-center gap-2">
        <Badge tone={causes[wait.cause].trouble ? "danger" : "accent"}>{causes[wait.cause].label}</Badge>
        <span className="mr-auto truncate text-xs text-muted">{wait.cause !== "approval" && wait.step}</span>
        <ClaimMenu flowRun={flowRun} />
      </div>
      <div ref={asked} className="contents">
        <Question wait={wait} />
        <WaitDetail flowRun={flowRun} />
      </div>
      {wait.cause === "question" && <LeadUp flowRun={flowRun} />}
      {wait.cause === "question" && <AttachmentList large label="Screenshots" files={flowRun.screenshots} />}
      {wait.options && (
        <OptionButtons options={wait.options} acting={answerable ? acting : null}>
          {answerable && wait.strict && !draft?.form && (
            <Button variant="ghost" className="font-normal" onClick={() => open("answer", {}, "note")}>
              Add a remark
            </Button>
          )}
        </OptionButtons>
      )}
      {answerable && (
        <EarlierAnswers
          flowRun={flowRun}
          all={draft?.form === "answer"}
          onPick={(answer) => open("answer", { answer })}
        />
      )}
      <Proposal
        wait={wait}
        acting={canAct ? acting : null}
        expected={askedToPropose}
        onRead={() => setAskedToPropose(false)}
        onEdit={(action) => open(action.action, draftOf(action))}
      />
      {answerable && together && wait.cause === "question" && (
        <AnswerTogether flowRun={flowRun} chosen={alsoFor} onChange={setAlsoFor} />
      )}
      {canAct && <ActionButtons wait={wait} acting={acting} openForm={draft?.form ?? null} onOpen={open} />}
      {canAct && <WaitForm flowRun={flowRun} state={state} />}
    </div>
  );
}
