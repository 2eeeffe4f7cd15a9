import { useQuery } from "@tanstack/react-query";
import { trpc } from "@/app/client/api";
import { WorkspaceLine } from "@/app/diff/workspace-line";
import { Ansi } from "@/app/ui/ansi";
import { CopyButton } from "@/app/ui/copy-button";
import { Folded } from "@/app/ui/folded";
import { Markdown } from "@/app/ui/markdown";
import { QueryState } from "@/app/ui/query-state";
import { findStep } from "@/server/flows/find-step.ts";
import type { Json } from "@/server/flows/json.ts";
import { withoutMiddle } from "@/server/text/shorten.ts";
import { messageIn } from "./gist";
import type { Overview } from "./overview";

/** How `withoutMiddle` marks its cut, here or on the server. */
const CUT = /\n\[… [\d,]+ characters cut …\]\n/;
const LONGEST = 20_000;

type Props = { id: number; seq: number; title: string; value: Json; prose: boolean; failed?: boolean };

/** A result or an error. `prose` is for an agent's or a person's words. Of an error, the end says most. */
export function Result({ id, seq, title, value, prose, failed }: Props) {
  const whole = typeof value === "string" ? value : JSON.stringify(value, null, 2);
  const text = withoutMiddle(whole, LONGEST);
  const cut = CUT.test(text);
  return (
    <div>
      <div className="flex min-h-7 items-center justify-between gap-2 text-xs">
        <p className="font-medium text-muted">{title}</p>
        {!cut && text && <CopyButton text={text} label={`Copy: ${title}`} variant="ghost" square />}
      </div>
      <Folded end={failed}>
        {text === "" ? (
          <p className="text-muted">Empty.</p>
        ) : prose && typeof value === "string" && !cut ? (
          <Markdown>{text}</Markdown>
        ) : (
          <pre className="code-block">
            <Ansi>{text}</Ansi>
          </pre>
        )}
      </Folded>
      {cut && (
        <p className="mt-1 text-xs text-muted">
          This is too long to show, so it is cut.{" "}
          <a href={`/api/flow-runs/${id}/history/${seq}/result`} download className="link text-ink">
            Download all of it
          </a>
        </p>
      )}
    </div>
  );
}

/** What a flow run that is done came to. `seq` is the event that holds it. */
export function LastResult({ flowRun: { id, definition }, seq }: { flowRun: Overview; seq: number }) {
  const page = useQuery(
    trpc.flowRuns.timeline.queryOptions({ id, cursor: String(seq + 1), limit: 1 }, { staleTime: Infinity }),
  );
  return (
    <QueryState query={page}>
      {({ items: [event] }) => {
        if (!event || !("result" in event) || event.result === "" || event.result === null) return null;
        const step = findStep(definition, event.step ?? "");
        const message = messageIn(event.result, step);
        const title = `Result, from ${event.step}`;
        return (
          <section aria-label="Result" className="card flex flex-col gap-2 px-3 pt-1.5 pb-3 md:px-4">
            <Result
              id={id}
              seq={seq}
              title={title}
              value={message ?? event.result}
              prose={step?.kind !== "run"}
            />
            {message && <WorkspaceLine id={id} ended />}
          </section>
        );
      }}
    </QueryState>
  );
}
