import { useQuery } from "@tanstack/react-query";
import { History } from "lucide-react";
import { oneLine } from "@/server/text/shorten.ts";
import { trpc } from "../client/api";
import type { Waiting } from "./waiting";

type Props = { flowRun: Waiting; all: boolean; onPick(answer: string): void };

/** What people answered to this question before: the last answer, or with `all` the last few. */
export function EarlierAnswers({ flowRun: { id, needs_you: wait }, all, onPick }: Props) {
  const { data = [] } = useQuery(
    trpc.waits.pastAnswers.queryOptions({ id, wait_id: wait.wait_id }, { staleTime: all ? 0 : 60_000 }),
  );
  const offered = data.filter(({ answer }) => !wait.strict || wait.options?.includes(answer));
  if (offered.length === 0) return null;
  return (
    <ul aria-label="Earlier answers" className="-my-1">
      {offered.slice(0, all ? undefined : 1).map(({ answer, by, times }) => (
        <li key={answer}>
          <button
            type="button"
            onClick={() => onPick(answer)}
            className="flex min-h-6 max-w-full items-center gap-1.5 rounded text-xs text-muted hover:text-ink touch:min-h-11"
          >
            <History className="size-3.5 shrink-0" />
            <span className="truncate">
              Earlier, {by}: <span className="text-ink">“{oneLine(answer, 120)}”</span>
            </span>
            {times > 1 && <span className="shrink-0">×{times}</span>}
          </button>
        </li>
      ))}
    </ul>
  );
}
