import { useQuery } from "@tanstack/react-query";
import { type Ref, useState } from "react";
import { counted } from "@/server/text/counted.ts";
import { OptionButtons } from "../cards/action-buttons";
import { useWait } from "../cards/use-wait";
import type { Waiting } from "../cards/waiting";
import { trpc } from "../client/api";
import { draftName } from "../client/draft-name";
import { Button } from "../ui/button";
import { Field, InlineError, Textarea } from "../ui/field";
import { Folded } from "../ui/folded";
import { type Comment, isWritten, reviewText } from "./comments";

type Props = {
  ref: Ref<HTMLFormElement>;
  flowRun: Waiting;
  comments: Comment[];
};

/** Sends the comments as the wait's answer, or as the note beside it where the answer must be an option. */
export function SendReview({ ref, flowRun, comments }: Props) {
  const { step, question, strict, options } = flowRun.needs_you;
  const { acting, questionRef, error, draft, setDraft } = useWait(flowRun);
  const { act, busy } = acting;
  // The remark is the card's own text, so there is only one to send.
  const field = strict ? "note" : "answer";
  const remark = draft?.fields?.[field] ?? "";
  const onRemark = (text: string) =>
    setDraft((now) => ({ ...now, fields: { ...now?.fields, [field]: text } }));
  const [tried, setTried] = useState(false);
  const text = reviewText(remark, comments);
  const count = comments.filter(isWritten).length;
  const source = useQuery(
    trpc.flowRuns.source.queryOptions({ id: flowRun.id }, { enabled: strict, staleTime: Infinity }),
  ).data;
  const isUnread = strict && source !== undefined && !/\bnote\b/.test(source);
  const what = count > 0 ? counted(count, "comment") : "remark";

  function send() {
    setTried(true);
    if (text && !strict)
      void act({ action: { action: "answer", answer: text }, from: "review", inReview: true });
  }

  return (
    <form
      ref={ref}
      data-draft={draftName("wait", flowRun)}
      aria-label="Send the review"
      className="card flex flex-col gap-3 border-accent-line p-3"
      onSubmit={(event) => {
        event.preventDefault();
        send();
      }}
    >
      <div ref={questionRef}>
        <Folded short>
          <p className="whitespace-pre-line wrap-anywhere">
            <span className="text-muted">{step} waits: </span>
            <span className="font-medium">{question}</span>
          </p>
        </Folded>
      </div>
      <Field label="Remark">
        <Textarea placeholder="Optional" value={remark} onChange={(event) => onRemark(event.target.value)} />
      </Field>
      {text && isUnread && (
        <p className="notice text-xs">
          No step of this flow reads <code>steps.{step}.note</code>, so what you write goes only into history.
        </p>
      )}
      {strict ? (
        <OptionButtons
          options={options ?? []}
          acting={{ busy, act: (press) => act({ ...press, inReview: true }) }}
        >
          {text && <p className="self-center px-1 text-xs text-muted">with your {what}</p>}
        </OptionButtons>
      ) : (
        <Button type="submit" variant="accent" busy={busy !== null} className="min-h-8 md:self-end">
          Send {count > 0 && what} as the answer
        </Button>
      )}
      <InlineError>{tried && !text && !strict ? "Write a comment or a remark first." : error}</InlineError>
    </form>
  );
}
