import { useMutation } from "@tanstack/react-query";
import { type Attachment, hasEnded } from "@/server/engine/state.ts";
import type { FlowRunSummary } from "@/server/flow-runs/views.ts";
import { shorten } from "@/server/text/shorten.ts";
import { AttachmentList } from "../attachments/attachment-list";
import { trpc } from "../client/api";
import { refreshFlowRun } from "../client/flow-run";
import { useMe } from "../client/me";
import { Badge } from "../ui/badge";
import { Button } from "../ui/button";

/** More than its six lines hold. The browser would lay out all the rest too. */
const MOST_SHOWN = 2000;

type Props = { flowRun: FlowRunSummary; onReuse(text: string, files: Attachment[]): void };

/** The messages that no agent has yet. Once the flow run has ended, each can become a follow-up. */
export function PendingMessages({ flowRun, onReuse }: Props) {
  const { id, messages, message_effect } = flowRun;
  const { canAct } = useMe();
  const ended = hasEnded(flowRun);
  const withdraw = useMutation(
    trpc.messages.withdraw.mutationOptions({ onSettled: () => refreshFlowRun(id) }),
  );
  if (messages.length === 0) return null;
  return (
    <ul aria-label="Pending messages" className="flex flex-col gap-1.5">
      {messages.map(({ message_id, text, attachments, by, sending }) => (
        <li key={message_id} className="rounded-md bg-subtle px-2.5 pt-1 pb-2">
          <div className="flex min-h-7 items-center gap-2 text-xs text-muted">
            <Badge>{ended ? "Not delivered" : sending ? "Sending" : "Pending"}</Badge>
            <span className="mr-auto truncate">{by}</span>
            {canAct && ended && message_effect && (
              <Button variant="ghost" className="-mr-1.5" onClick={() => onReuse(text, attachments)}>
                Use as follow-up
              </Button>
            )}
            {canAct && !ended && !sending && (
              <Button
                variant="ghost"
                className="-mr-1.5"
                busy={withdraw.isPending && withdraw.variables.message_id === message_id}
                onClick={() => withdraw.mutate({ id, message_id })}
              >
                Withdraw
              </Button>
            )}
          </div>
          <p className="line-clamp-6 whitespace-pre-wrap wrap-anywhere">{shorten(text, MOST_SHOWN)}</p>
          <AttachmentList files={attachments} />
        </li>
      ))}
    </ul>
  );
}
