import { useQuery } from "@tanstack/react-query";
import clsx from "clsx";
import { trpc } from "@/app/client/api";
import { Folded } from "@/app/ui/folded";
import { mainArgumentOf } from "@/server/engine/title.ts";
import { asText } from "@/server/text/as-text.ts";
import { EventRow } from "./event-row";
import { bubbleClass } from "./history-row";
import type { Overview } from "./overview";

/** The conversation's first entry: who started the flow run, and what they asked for. */
export function Ticket({ flowRun: { id, args, definition, terminal } }: { flowRun: Overview }) {
  const first = trpc.flowRuns.timeline.queryOptions({ id, cursor: "2", limit: 1 }, { staleTime: Infinity });
  const started = useQuery(first).data?.items[0];
  if (started?.type !== "started") return null;
  if (terminal) return <EventRow event={started} />;
  const main = mainArgumentOf(definition);
  const text = main === undefined ? "" : asText(args[main] ?? "");
  const others = Object.entries(args).filter(([name, value]) => name !== main && value !== null);
  return (
    <EventRow event={started}>
      {(text || others.length > 0) && (
        <section aria-label="Arguments" className={clsx("mb-2", bubbleClass)}>
          <Folded>
            {text && <p className="whitespace-pre-wrap wrap-anywhere">{text}</p>}
            <dl className="grid grid-cols-[auto_1fr] items-baseline gap-x-3 gap-y-0.5 wrap-anywhere not-first:mt-1.5 empty:hidden">
              {others.map(([name, value]) => (
                <div key={name} className="contents">
                  <dt className="max-w-32 font-mono text-xs text-muted">{name}</dt>
                  <dd className="whitespace-pre-wrap">{asText(value)}</dd>
                </div>
              ))}
            </dl>
          </Folded>
        </section>
      )}
    </EventRow>
  );
}
