import { useMutation } from "@tanstack/react-query";
import clsx from "clsx";
import { X } from "lucide-react";
import { Fragment, useEffect, useState } from "react";
import type { AwaySummary } from "@/server/flow-runs/away/summary.ts";
import { api, queryClient, trpc } from "../client/api";
import { touchesAny, useLiveQuery } from "../client/live";
import { Button } from "../ui/button";
import { formatAge, formatCost } from "../ui/format";
import { Link } from "../ui/link";
import { StatusIcon } from "../ui/status-icon";

const MINUTE = 60_000;
const icons = { merged: "done", ready: "needs_you", stuck: "stuck" } as const;
const kinds = ["merged", "ready", "stuck"] as const;

/** Tells the server that someone is at the board. A board that is only left open does not count. */
function useLooking() {
  useEffect(() => {
    let last = 0;
    function look() {
      if (document.hidden || Date.now() - last < MINUTE) return;
      last = Date.now();
      api.away.look.mutate().catch(() => undefined);
    }
    const listening = new AbortController();
    for (const type of ["pointermove", "pointerdown", "keydown", "wheel", "visibilitychange"])
      document.addEventListener(type, look, { capture: true, passive: true, signal: listening.signal });
    look();
    return () => listening.abort();
  }, []);
}

/**
 * Mount it together with the board's lists. Its query then shares their request, so it is drawn with the first
 * cards and never pushes them down.
 */
export function SinceAway({ className }: { className?: string }) {
  useLooking();
  const options = trpc.away.get.queryOptions(undefined, { refetchInterval: MINUTE });
  const isShown = () => Boolean(queryClient.getQueryData(options.queryKey)?.summary);
  const { data } = useLiveQuery(options, (change) => touchesAny(change) && isShown(), 3000);
  const dismiss = useMutation(
    trpc.away.dismiss.mutationOptions({
      onSuccess: (reply) => queryClient.setQueryData(options.queryKey, reply),
    }),
  );
  if (!data?.summary) return null;
  const { since, until, cost } = data.summary;
  const length = since && formatAge(Date.parse(until) - Date.parse(since));
  const spent =
    cost.usd !== 0 && (cost.usd === null && cost.known_usd < 0.005 ? "" : "cost ") + formatCost(cost);
  return (
    <section
      aria-label="Since you were away"
      className={clsx("card relative items-center gap-6 px-3 py-2 lg:flex lg:pr-12", className)}
    >
      <p className="shrink-0 truncate text-muted max-lg:pr-8">
        <b className="font-medium text-ink">Since you were away</b>
        {[length, spent].map((part) => part && ` · ${part}`)}
      </p>
      <Lines key={since} summary={data.summary} />
      <Button
        variant="ghost"
        square
        aria-label="Dismiss the summary"
        className="absolute top-1 right-1 touch:-top-1 touch:right-0"
        busy={dismiss.isPending}
        onClick={() => dismiss.mutate({})}
      >
        <X />
      </Button>
    </section>
  );
}

function Lines({ summary }: { summary: AwaySummary }) {
  // A line stays when its last card is settled, so that the cards below do not move.
  const [first] = useState(summary);
  return (
    <ul className="flex min-w-0 flex-wrap gap-x-6 gap-y-0.5 empty:hidden max-lg:pt-1 lg:grid lg:auto-cols-[minmax(0,auto)] lg:grid-flow-col lg:justify-start">
      {kinds
        .filter((kind) => first[kind].count + summary[kind].count > 0)
        .map((kind) => {
          const { count, at_least, items } = summary[kind];
          return (
            <li
              key={kind}
              className={clsx("flex min-w-0 items-center gap-1.5", kind === "merged" && "basis-full")}
            >
              <StatusIcon status={count > 0 ? icons[kind] : "ended"} />
              <span className="shrink-0 font-medium tabular-nums">
                {count > 0 ? `${count}${at_least ? "+" : ""} ${kind}` : `None left ${kind}`}
              </span>
              {/* On a phone, the cards below name the rest. */}
              <span className={clsx("truncate text-muted", kind !== "merged" && "max-lg:hidden")}>
                {items.map(({ id, title, why }, index) => (
                  // biome-ignore lint/suspicious/noArrayIndexKey: a flow run may merge twice
                  <Fragment key={index}>
                    {index > 0 && " · "}
                    <Link href={`/flow-runs/${id}`} className="link">
                      {title}
                    </Link>
                    {why && ` (${why.toLowerCase()})`}
                  </Fragment>
                ))}
              </span>
            </li>
          );
        })}
    </ul>
  );
}
