import { keepPreviousData, useInfiniteQuery } from "@tanstack/react-query";
import { useRef } from "react";
import type { Card } from "@/server/flow-runs/board/read-column.ts";
import type { Change } from "@/server/flow-runs/watch.ts";
import type { Lane } from "@/server/store/flow-run.ts";
import type { Waiting } from "../cards/waiting";
import { queryClient, trpc } from "../client/api";
import { refresh, touchesAny, useChanges } from "../client/live";
import type { Filter } from "./filter";

/** The Backlog column also holds the flow runs that are queued. */
export type ColumnName = Exclude<Lane, "queued">;

export type Counts = Partial<Record<ColumnName, number>>;
export type WaitingCard = Waiting & Required<Pick<Card, "row">>;

const PAGE_SIZE = 15;
/** However busy the engine is, the columns that need nobody are read at most this often. */
const CALM_REST_MS = 400;
const REORDER_MS = 3000;
/** So that a reader who comes back from a long review finds the pages that they had scrolled through. */
const KEPT_MS = 30 * 60_000;

/** A column's cards, a page at a time, read again only for a change that could show in them. */
function useLane(lane: ColumnName, filter: Filter, shown: ColumnName[]) {
  const enabled = shown.includes(lane);
  const urgent = lane === "needs_you";
  const options = trpc.board.lane.infiniteQueryOptions(
    { ...filter, lane, limit: PAGE_SIZE },
    {
      getNextPageParam: ({ next }) => next,
      placeholderData: keepPreviousData,
      enabled,
      // A column that comes back on show may have missed changes.
      staleTime: 0,
      gcTime: KEPT_MS,
      trpc: { context: { alone: urgent } },
    },
  );
  const query = useInfiniteQuery(options);
  const cards = (enabled && query.data?.pages.flatMap((page) => page.items)) || [];

  function couldShow({ ids, waits, acted }: Change): boolean {
    if (ids === null || cards.some(({ id }) => ids.includes(id))) return true;
    if (urgent ? !waits : ids.length === 0) return false;
    // Newcomers join the end of an open column, which is not loaded yet. A claim can bring an older card to Mine.
    return (
      lane === "ended" ||
      lane === "backlog" ||
      !query.hasNextPage ||
      query.isFetching ||
      (filter.mine === true && acted.length > 0)
    );
  }

  function readAgain() {
    const { queryKey } = options;
    // A hidden tab reads when it is looked at again.
    if (document.hidden) void queryClient.invalidateQueries({ queryKey, refetchType: "none" });
    else void refresh(queryKey, urgent ? 0 : CALM_REST_MS);
  }

  const reorder = useRef<number>(undefined);
  useChanges((change) => {
    if (!enabled) return;
    if (couldShow(change)) readAgain();
    // Any other flow run may have come to wait for a card, or ceased to, which changes the inbox's order.
    else if (urgent && touchesAny(change))
      reorder.current ??= window.setTimeout(() => {
        reorder.current = undefined;
        readAgain();
      }, REORDER_MS);
  });
  return { query, cards };
}

export type LoadedLane = ReturnType<typeof useLane> & { lane: ColumnName };

/** The columns on show. They are read at different times, so a flow run that has moved shows only where it came last. */
export function useLanes(shown: ColumnName[], filter: Filter): (lane: ColumnName) => LoadedLane {
  const loaded = {
    backlog: useLane("backlog", filter, shown),
    running: useLane("running", filter, shown),
    needs_you: useLane("needs_you", filter, shown),
    in_review: useLane("in_review", filter, shown),
    ended: useLane("ended", filter, shown),
  };
  const latest = new Map<number, Card>();
  for (const card of Object.values(loaded).flatMap(({ cards }) => cards)) {
    if (card.since >= (latest.get(card.id)?.since ?? "")) latest.set(card.id, card);
  }
  return (lane) => {
    const { query, cards } = loaded[lane];
    return { lane, query, cards: cards.filter((card) => latest.get(card.id) === card) };
  };
}
