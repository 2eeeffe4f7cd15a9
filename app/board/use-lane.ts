import { keepPreviousData, useInfiniteQuery } from "@tanstack/react-query";
import { useMemo } from "react";
import type { Change } from "@/server/flow-runs/watch.ts";
import type { Lane } from "@/server/store/flow-run.ts";
import { queryClient, trpc } from "../client/api";
import { refresh, useChanges } from "../client/live";
import type { Filter } from "./filter";

const PAGE_SIZE = 15;
/** However busy the engine is, the columns that need nobody are read at most this often. */
const CALM_REST_MS = 400;

/** A column's cards, a page at a time, read again only for a change that could show in them. */
export function useLane(lane: Lane, filter: Filter) {
  const urgent = lane === "needs_you";
  const options = trpc.board.lane.infiniteQueryOptions(
    { ...filter, lane, limit: PAGE_SIZE },
    {
      getNextPageParam: ({ next }) => next,
      placeholderData: keepPreviousData,
      // A column that comes back on show may have missed changes.
      gcTime: 0,
      trpc: { context: { alone: urgent } },
    },
  );
  const query = useInfiniteQuery(options);
  const cards = useMemo(() => {
    // A card that moved on between the reads of two pages is in both.
    const items = query.data?.pages.flatMap((page) => page.items) ?? [];
    return [...new Map(items.map((card) => [card.id, card])).values()];
  }, [query.data]);

  function couldShow({ ids, waits, acted }: Change): boolean {
    if (ids === null || cards.some(({ id }) => ids.includes(id))) return true;
    if (urgent ? !waits : ids.length === 0) return false;
    // Newcomers join the end of an open column, which is not loaded yet. A claim can bring an older card to Mine.
    return (
      lane === "ended" || !query.hasNextPage || query.isFetching || (filter.mine === true && acted.length > 0)
    );
  }

  useChanges((change) => {
    if (!couldShow(change)) return;
    const { queryKey } = options;
    // A hidden tab reads when it is looked at again.
    if (document.hidden) void queryClient.invalidateQueries({ queryKey, refetchType: "none" });
    else void refresh(queryKey, urgent ? 0 : CALM_REST_MS);
  });
  return { query, cards };
}
