import { MessageSquareDashed } from "lucide-react";
import { terminalAgents } from "@/server/engine/terminal-agents.ts";
import { RelativeTime } from "../ui/relative-time";
import { StatusIcon } from "../ui/status-icon";
import type { Session } from "./session-line";

/** What this agent's hooks leave to the terminal. */
function limitsOf({ agent }: Session): string | undefined {
  const { label, permissions, questions, messages } = terminalAgents[agent];
  const lacks = [
    permissions !== "answer" && "permissions",
    questions !== "answer" && "questions",
    !messages && "messages",
  ].filter((lack) => lack !== false);
  if (lacks.length === 0) return undefined;
  return `With ${label}, ${new Intl.ListFormat("en").format(lacks)} stay in the terminal.`;
}

/** Whether an open session works or waits. */
export function SessionState({ session }: { session: Session }) {
  const limits = limitsOf(session);
  return (
    <div className="flex flex-col gap-1 text-xs text-muted">
      <p className="flex items-center gap-1.5">
        {session.idle ? (
          <MessageSquareDashed className="size-3.5 shrink-0" />
        ) : (
          <StatusIcon status="working" />
        )}
        <span className="truncate text-ink">{session.idle ? "Waits for a prompt" : "Working"}</span>
        <span className="ml-auto shrink-0 tabular-nums">
          <RelativeTime bare at={session.since} />
        </span>
      </p>
      {limits && <p>{limits}</p>}
    </div>
  );
}

/** The foot of an open session's card on the board. */
export function SessionProgress({ session }: { session: Session }) {
  return (
    <div className="mt-1.5 flex flex-col gap-1.5">
      {session.last_words && <p className="line-clamp-3 text-xs wrap-anywhere">{session.last_words}</p>}
      <SessionState session={session} />
    </div>
  );
}
