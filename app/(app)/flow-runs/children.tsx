import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { type Outputs, trpc } from "@/app/client/api";
import { refresh, touches, touchesAny, useChanges } from "@/app/client/live";
import { Button } from "@/app/ui/button";
import { Empty, QueryState } from "@/app/ui/query-state";
import { Section } from "@/app/ui/section";
import { statusLooks } from "@/app/ui/status-badge";
import { type Status, statuses } from "@/server/engine/state.ts";
import { hasChildren } from "@/server/engine/steps.ts";
import { counted } from "@/server/text/counted.ts";
import { ChildRow, type FanOut } from "./fan-out";
import type { Overview } from "./overview";
import { Pager, usePages } from "./pager";

const REST_MS = 1000;

export function useChildren({ id, definition, status }: Overview) {
  const enabled = definition.steps.some(hasChildren);
  const options = trpc.inspect.children.queryOptions({ id }, { enabled });
  const counts = useQuery(options).data ?? {};
  const fanOuts = useQuery(trpc.inspect.fanOuts.queryOptions({ id }, { enabled })).data ?? [];
  // A change names the child and not its parent, so any change may be one of these.
  const busy = status === "running" || Boolean(counts.running || counts.waiting);
  useChanges((change) => {
    if (!enabled || !touchesAny(change) || !(busy || touches(id)(change))) return;
    void refresh(options.queryKey, REST_MS);
    void refresh(trpc.inspect.fanOuts.queryKey({ id }), REST_MS);
    void refresh(trpc.inspect.childList.queryKey({ id }), REST_MS);
    // The parent's cost and changes include its children's.
    void refresh(trpc.flowRuns.overview.queryKey({ id }));
    void refresh(trpc.workspaces.totals.queryKey({ id }), 2 * REST_MS);
    void refresh(trpc.workspaces.get.queryKey({ id }), 2 * REST_MS);
  });
  return { counts, fanOuts };
}

type Props = { id: number; counts: Outputs["inspect"]["children"]; fanOuts: FanOut[] };

export function Children({ id, counts, fanOuts }: Props) {
  const pages = usePages();
  const [status, setStatus] = useState<Status>();
  const list = useQuery(
    trpc.inspect.childList.queryOptions(
      { id, status, cursor: pages.cursor },
      { placeholderData: keepPreviousData, gcTime: 0 },
    ),
  );
  const filter = (to: Status | undefined, label: string) => (
    <Button
      key={to ?? "all"}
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
              <ChildRow key={child.id} child={child} />
            ))}
          </ul>
        )}
      </QueryState>
      <Pager label="Pages of children" pages={pages} next={list.data?.next_cursor ?? null} />
      {!status && fanOuts.map((fanOut) => <Unstarted key={fanOut.run_id} {...fanOut} />)}
    </>
  );
}

function Unstarted({ step, unstarted: { count, items } }: FanOut) {
  if (!items.some(Boolean)) return null;
  return (
    <Section title={`Not started: ${counted(count, "item")} of ${step}`} className="mt-4">
      <ul className="card divide-y text-muted *:truncate *:px-3 *:py-2">
        {items.map((item, index) => (
          // biome-ignore lint/suspicious/noArrayIndexKey: items may be equal
          <li key={index}>{item}</li>
        ))}
        {count > items.length && <li>and {(count - items.length).toLocaleString("en-US")} more</li>}
      </ul>
    </Section>
  );
}
