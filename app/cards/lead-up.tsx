import { useQuery } from "@tanstack/react-query";
import { afresh, trpc } from "../client/api";
import { Folded } from "../ui/folded";
import { Markdown } from "../ui/markdown";
import { StatusIcon } from "../ui/status-icon";
import type { Waiting } from "./waiting";

/** What the last agent said it did, and how the commands after it ended. */
export function LeadUp({ flowRun: { id, needs_you: wait } }: { flowRun: Waiting }) {
  const { data } = useQuery(trpc.inspect.leadUp.queryOptions({ id }, afresh));
  // A flow may have put the result into its question.
  const text = data?.text && !wait.question.includes(data.text.trim().slice(0, 200)) ? data.text : null;
  if (!data || (!text && data.commands.length === 0)) return null;
  return (
    <div className="flex flex-col gap-1 border-l-2 pl-2.5">
      {text && (
        <Folded short>
          <p className="text-xs text-muted wrap-anywhere">{data.step} said</p>
          <Markdown>{text}</Markdown>
        </Folded>
      )}
      <p className="flex flex-wrap gap-x-3 text-xs text-muted empty:hidden">
        {data.commands.map(({ step, passed }) => (
          <span key={step} className="flex items-center gap-1 wrap-anywhere">
            <StatusIcon status={passed ? "done" : "failed"} />
            {step} {passed ? "passed" : "failed"}{" "}
          </span>
        ))}
      </p>
    </div>
  );
}
