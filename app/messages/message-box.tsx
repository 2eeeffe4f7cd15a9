"use client";

import { useMutation } from "@tanstack/react-query";
import { type Ref, useId } from "react";
import type { FlowRunSummary } from "@/server/flow-runs/views.ts";
import { counted } from "@/server/text/counted.ts";
import { AttachField } from "../attachments/attach-field";
import { useAttachments } from "../attachments/use-attachments";
import { useDraft } from "../client/draft";
import { draftName } from "../client/draft-name";
import { useMe } from "../client/me";
import { type Comment, isWritten, reviewText } from "../diff/comments";
import { Button } from "../ui/button";
import { InlineError, Textarea } from "../ui/field";
import { FlowRunLink } from "../ui/flow-run-link";
import { toast } from "../ui/toast";
import { PendingMessages } from "./pending-messages";
import { sendMessage } from "./send-message";
import { sendingWords } from "./words";

type Props = {
  flowRun: FlowRunSummary;
  /** Comments on the diff, which go with the message. */
  comments?: Comment[];
  ref?: Ref<HTMLFormElement>;
  /** Is given the flow run that got the message. */
  onSent?(to: FlowRunSummary): void;
};

/** The one place to write to a flow run's agent. It says what sending will do. Give it a `key` for each flow run. */
export function MessageBox({ flowRun, comments = [], ref, onSent }: Props) {
  const { id, followed_by } = flowRun;
  const { canAct } = useMe();
  const name = draftName("message", flowRun);
  const [draft, setDraft] = useDraft<string>(name);
  const attaching = useAttachments(name);
  const hintId = useId();
  const send = useMutation({
    mutationFn: (text: string) =>
      sendMessage(flowRun, text, attaching.files, {
        [name]: draft,
        [`${name}:files`]: attaching.files,
        [draftName("comments", flowRun)]: comments,
      }),
    onSuccess(to) {
      if (to.id !== id)
        toast(
          <>
            Sent to <FlowRunLink id={to.id} />
          </>,
        );
      onSent?.(to);
    },
    meta: { inlineError: true },
  });
  const words = sendingWords(flowRun);
  const text = reviewText(draft ?? "", comments);
  const isReady = Boolean(text || attaching.ids) && !attaching.uploading;
  const count = comments.filter(isWritten).length;

  return (
    <>
      {followed_by === null && (
        <PendingMessages
          flowRun={flowRun}
          onReuse={(more, files) => {
            setDraft(draft ? `${draft}\n\n${more}` : more);
            attaching.set([
              ...attaching.files.filter(({ id }) => !files.some((file) => file.id === id)),
              ...files,
            ]);
          }}
        />
      )}
      {canAct && words && (
        <form
          ref={ref}
          data-draft={name}
          {...(!flowRun.terminal && attaching.target)}
          aria-label="Write to the agent"
          className="flex flex-col gap-1.5"
          onSubmit={(event) => {
            event.preventDefault();
            if (isReady && !send.isPending) send.mutate(text);
          }}
        >
          <div className="flex items-end gap-2">
            <Textarea
              data-autofocus
              rows={1}
              className="resize-none"
              aria-label="Message"
              aria-describedby={hintId}
              placeholder={words.placeholder}
              readOnly={send.isPending}
              value={draft ?? ""}
              onChange={({ target }) => setDraft(target.value || null)}
            />
            <Button
              type="submit"
              variant={isReady ? "primary" : "secondary"}
              className="min-h-8.5! touch:min-h-11!"
              disabled={!isReady}
              busy={send.isPending}
            >
              {words.button}
            </Button>
          </div>
          <div className="flex flex-wrap items-center gap-x-5 gap-y-1.5">
            <p id={hintId} className="min-w-0 grow basis-64 text-xs text-muted wrap-anywhere">
              {count > 0 && <span className="text-ink">With your {counted(count, "comment")}. </span>}
              {words.effect}
            </p>
            {!flowRun.terminal && <AttachField attaching={attaching} />}
          </div>
          <InlineError>{isReady && send.error?.message}</InlineError>
        </form>
      )}
    </>
  );
}
