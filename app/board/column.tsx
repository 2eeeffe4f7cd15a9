import clsx from "clsx";
import { useEffect, useEffectEvent, useRef } from "react";
import { limits } from "@/server/limits.ts";
import { SetupNotice } from "../first-run/setup-notice";
import { Button } from "../ui/button";
import { loadLater } from "../ui/load-later";
import { Empty, QueryState } from "../ui/query-state";
import { StatusIcon } from "../ui/status-icon";
import { BoardCard } from "./board-card";
import { clearFilter, type Filter, isFiltered } from "./filter";
import type { ColumnName, LoadedLane } from "./use-lanes";

const AllClear = loadLater(async () => (await import("../first-run/all-clear")).AllClear);
const BacklogToolbar = loadLater(async () => (await import("../backlog/toolbar")).BacklogToolbar);

export const laneLabels: Record<ColumnName, string> = {
  backlog: "Backlog",
  running: "Running",
  needs_you: "Needs you",
  in_review: "In review",
  ended: "Ended",
};

export function Count({ lane, count, filter }: { lane: ColumnName; count?: number; filter: Filter }) {
  const urgent = lane === "needs_you" && Boolean(count);
  const capped = filter.search && count && count > limits.searchCount;
  return (
    <span
      className={clsx(
        "text-xs tabular-nums",
        urgent
          ? "min-w-[18px] rounded-full bg-accent-solid px-1.5 text-center text-white"
          : "font-normal text-muted",
      )}
    >
      {capped ? `${limits.searchCount}+` : count?.toLocaleString("en-US")}
    </span>
  );
}

export function Column({
  lane,
  query,
  cards,
  filter,
  count,
}: LoadedLane & { filter: Filter; count?: number }) {
  const urgent = lane === "needs_you";

  const empty = !urgent ? (
    <p className="py-10 text-center text-muted">
      Nothing{" "}
      {lane === "ended"
        ? "has ended"
        : lane === "backlog"
          ? "is in the backlog"
          : `is ${laneLabels[lane].toLowerCase()}`}
    </p>
  ) : isFiltered(filter) ? (
    <Empty title="No waiting card matches" action={<Button onClick={clearFilter}>Show every card</Button>} />
  ) : (
    <AllClear />
  );

  return (
    <section
      aria-label={laneLabels[lane]}
      data-lane={lane}
      className="flex min-h-0 flex-col lg:rounded-xl lg:bg-ink/3 lg:dark:bg-ink/2"
    >
      <h2 className="flex h-10 shrink-0 items-center gap-2 px-3 font-medium max-lg:sr-only">
        <StatusIcon status={lane} />
        {laneLabels[lane]} <Count lane={lane} count={count} filter={filter} />
      </h2>
      <div className="relative min-h-0 flex-1 scroll-py-1 lg:overflow-y-auto lg:px-1.5 lg:pt-0.5 lg:pb-1.5">
        <div data-cards className={clsx("flex flex-col", urgent ? "gap-2.5 lg:gap-2" : "gap-1.5")}>
          {urgent && <SetupNotice />}
          {lane === "backlog" && (
            <BacklogToolbar project={filter.project} isEmpty={!cards.some((card) => card.backlog)} />
          )}
          <QueryState query={query} isEmpty={() => cards.length === 0} empty={empty}>
            {() =>
              cards.map((card) => <BoardCard key={`${card.id} ${card.needs_you?.wait_id}`} flowRun={card} />)
            }
          </QueryState>
          {query.hasNextPage && (
            <More
              key={cards.length}
              ready={!query.isFetching && !query.isError}
              onReached={() => query.fetchNextPage({ cancelRefetch: false })}
            />
          )}
        </div>
      </div>
    </section>
  );
}

function More({ ready, onReached }: { ready: boolean; onReached(): void }) {
  const ref = useRef<HTMLButtonElement>(null);
  const reached = useEffectEvent(onReached);
  useEffect(() => {
    if (!ref.current || !ready) return;
    const observer = new IntersectionObserver(
      (entries) => entries.some((entry) => entry.isIntersecting) && reached(),
      {
        scrollMargin: "400px",
      },
    );
    observer.observe(ref.current);
    return () => observer.disconnect();
  }, [ready]);
  return (
    <Button ref={ref} variant="ghost" onClick={onReached}>
      Load more
    </Button>
  );
}
