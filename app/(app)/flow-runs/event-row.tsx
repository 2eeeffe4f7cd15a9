import clsx from "clsx";
import {
  CircleDot,
  Hand,
  Lightbulb,
  MessageSquare,
  Pause,
  Play,
  ShieldCheck,
  TriangleAlert,
  Wrench,
} from "lucide-react";
import type { ReactNode } from "react";
import { AttachmentList } from "@/app/attachments/attachment-list";
import { Avatar } from "@/app/ui/avatar";
import { ExactText } from "@/app/ui/exact-text";
import { Folded } from "@/app/ui/folded";
import { Markdown } from "@/app/ui/markdown";
import { StatusIcon } from "@/app/ui/status-icon";
import { oneLine, shorten } from "@/server/text/shorten.ts";
import { wordsFor } from "./event-words";
import type { ShownEvent } from "./fold-history";
import { bubbleClass, HistoryRow, Time } from "./history-row";

const LONGEST = 70_000;

const marks: Partial<Record<ShownEvent["type"], ReactNode>> = {
  started: <Play className="text-muted" />,
  permission_asked: <Hand className="text-muted" />,
  permission_allowed: <ShieldCheck className="text-muted" />,
  proposal: <Lightbulb className="text-muted" />,
  messages_delivered: <MessageSquare className="text-muted" />,
  set_up_ended: <Wrench className="text-muted" />,
  run_paused: <Pause className="text-warning" />,
  run_lost: <TriangleAlert className="text-warning" />,
  warning: <TriangleAlert className="text-warning" />,
};

function markOf(event: ShownEvent): ReactNode {
  if (event.actor_id) return <Avatar name={event.actor} />;
  if (event.type === "ended" && event.status !== "waiting") return <StatusIcon status={event.status} />;
  return marks[event.type] ?? <CircleDot className="text-muted" />;
}

const clip = (text: string) => shorten(text, LONGEST, "\n[… the rest is cut]");

/** With `bare`, only its line shows. `children` stand below it. */
export function EventRow({
  event,
  bare,
  children,
}: {
  event: ShownEvent;
  bare?: boolean;
  children?: ReactNode;
}) {
  const { who, what, quote, text, code } = wordsFor(event);
  const files =
    event.type === "started" && event.message
      ? event.message.attachments
      : "attachments" in event
        ? event.attachments
        : undefined;
  return (
    <HistoryRow mark={markOf(event)}>
      <div className="flex items-baseline justify-between gap-3 py-2 touch:py-3">
        <p className="min-w-0 text-muted wrap-anywhere">
          <span className="font-medium text-ink">{who}</span> {oneLine(what, 160)}
          {event.via && event.via !== "page" && `, through ${event.via === "api" ? "the API" : event.via}`}
        </p>
        <Time at={event.at} />
      </div>
      {children}
      {!bare && (quote || text || code) && (
        <div className={clsx("mb-2", event.actor_id ? bubbleClass : "card px-3 py-2")}>
          <Folded>
            {quote && <Markdown>{clip(quote)}</Markdown>}
            {text && <p className="whitespace-pre-wrap wrap-anywhere">{clip(text)}</p>}
            {code && (
              <pre className="whitespace-pre-wrap font-mono text-xs wrap-anywhere">
                <ExactText>{clip(code)}</ExactText>
              </pre>
            )}
          </Folded>
        </div>
      )}
      {files && (
        <div className="mb-2">
          <AttachmentList files={files} />
        </div>
      )}
    </HistoryRow>
  );
}
