import { keepPreviousData, useQuery } from "@tanstack/react-query";
import Link from "next/link";
import { useState } from "react";
import { describeArguments } from "@/app/cards/words";
import { trpc } from "@/app/client/api";
import { refresh, touches, touchesAny, useChanges } from "@/app/client/live";
import { Button } from "@/app/ui/button";
import { formatCost } from "@/app/ui/format";
import { Empty, QueryState } from "@/app/ui/query-state";
import { StatusBadge, statusLooks } from "@/app/ui/status-badge";
import { type Status, statuses } from "@/server/engine/state.ts";
import { oneLine } from "@/server/text/shorten.ts";
import type { Overview } from "./overview";
import { Pager, usePages } from "./pager";

const REST_MS = 1000;

type Counts = Record<string, number>;

export function useChildCounts({ id, definition, status }: Overview): Counts {
  const enabled = definition.steps.some(
    (step) => "flow" in step || "together" in step || step.for_each !== undefined,
  );
  const options = trpc.inspect.children.queryOptions({ id }, { enabled });
  const counts = useQuery(options).data ?? {};
  // A change names the child and not its parent, so any change may be one of these.
  const busy = status === "running" || Boolean(counts.running || counts.waiting);
  useChanges((change) => {
    if (!enabled || !touchesAny(change) || !(busy || touches(id)(change))) return;
    void refresh(options.queryKey, REST_MS);
    void refresh(trpc.flowRuns.list.queryKey({ parent: id }), REST_MS);
    // The parent's cost counts its children's.
    void refresh(trpc.flowRuns.overview.queryKey({ id }));
  });
  return counts;
}

export function Children({ id, counts }: { id: number; counts: Counts }) {
  const pages = usePages();
  const [status, setStatus] = useState<Status>();
  const list = useQuery(
    trpc.flowRuns.list.queryOptions(
      { parent: id, status, cursor: pages.cursor, limit: 25 },
      { placeholderData: keepPreviousData, gcTime: 0 },
    ),
  );
  const filter = (to: Status | undefined, label: string) => (
    <Button
      key={label}
      variant={to === status ? "secondary" : "ghost"}
      aria-pressed={to === status}
      onClick={() => {
        setStatus(to);
        pages.setCursors([]);
      }}
    >
      {label}
    </Button>
  );

  return (
    <>
      <div className="mb-3 flex flex-wrap gap-1 tabular-nums">
        {filter(undefined, "All")}
        {statuses
          .filter((each) => counts[each] || each === status)
          .map((each) =>
            filter(each, `${statusLooks[each].label} ${(counts[each] ?? 0).toLocaleString("en-US")}`),
          )}
      </div>
      <QueryState query={list} empty={<Empty title="No child flow run has this status" />}>
        {({ items }) => (
          <ul aria-label="Child flow runs" className="card divide-y overflow-clip">
            {items.map((child) => (
              <li key={child.id}>
                <Link
                  href={`/flow-runs/${child.id}`}
                  prefetch={false}
                  className="flex min-h-9 flex-wrap items-center gap-x-2.5 px-3 py-1.5 -outline-offset-2 hover:bg-subtle touch:min-h-11"
                >
                  <span className="min-w-0 truncate font-medium max-md:flex-1">
                    {child.flow} <span className="font-normal text-muted">#{child.id}</span>
                  </span>
                  <span className="min-w-0 truncate text-muted max-md:order-last max-md:w-full md:flex-1">
                    {oneLine(
                      child.needs_you?.question ?? (describeArguments(child) || child.description),
                      200,
                    )}
                  </span>
                  {child.cost.usd !== 0 && (
                    <span className="text-xs text-muted tabular-nums">{formatCost(child.cost)}</span>
                  )}
                  <StatusBadge flowRun={child} />
                </Link>
              </li>
            ))}
          </ul>
        )}
      </QueryState>
      <Pager label="Pages of children" pages={pages} next={list.data?.next_cursor ?? null} />
    </>
  );
}
