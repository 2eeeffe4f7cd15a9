"use client";

import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { Search } from "lucide-react";
import { useSearchParams } from "next/navigation";
import { useEffect, useState } from "react";
import { flushSync } from "react-dom";
import { boardAddress, setQuery } from "../client/address";
import { trpc } from "../client/api";
import { MessageDialog } from "../messages/message-dialog";
import { InHeader } from "../shell/in-header";
import { Button } from "../ui/button";
import { Tabs } from "../ui/tabs";
import { useBoardKeys } from "./board-keys";
import { Column } from "./column";
import { Count, laneLabels } from "./column-heading";
import { isFiltered, useFilter } from "./filter";
import { FilterBar } from "./filter-bar";
import { Inbox } from "./inbox";
import { useAllColumns } from "./screen-width";
import { saveScrollPosition, useRestoreScrollPosition, useScrollToTop } from "./scroll-position";
import { Side } from "./side";
import { SinceAway } from "./since-away";
import { type ColumnName, type Counts, useLanes } from "./use-lanes";

const tabs: ColumnName[] = ["needs_you", "running", "in_review", "backlog", "ended"];

export function Board() {
  const wide = useAllColumns();
  const filter = useFilter();
  const query = useSearchParams();
  const named = query.get("column");
  const tab = tabs.find((lane) => lane === named) ?? "needs_you";
  // Until the reader opens or folds them, the filters show while one is set.
  const [chosen, setFiltering] = useState<boolean | undefined>(isFiltered(filter) || undefined);
  const filtering = chosen ?? isFiltered(filter);
  const { data } = useQuery(trpc.board.counts.queryOptions(filter, { placeholderData: keepPreviousData }));
  const counts: Counts = data ? { ...data, backlog: data.backlog + data.queued } : {};

  const laneOf = useLanes(wide ? tabs : [tab], filter);
  const inbox = laneOf("needs_you");
  // Their code then loads after the first card, and not before it.
  const sides = wide && !inbox.query.isPending;
  const roomy = inbox.query.isSuccess && inbox.cards.length === 0;

  useRestoreScrollPosition();
  useScrollToTop(filter);
  useEffect(() => boardAddress.set(query.size > 0 ? `/?${query}` : "/"), [query]);

  useBoardKeys(() => {
    flushSync(() => setFiltering(true));
    document.querySelector<HTMLElement>("[type=search]")?.focus();
  });

  return (
    <div className="flex flex-col lg:h-full" onClickCapture={saveScrollPosition}>
      {!wide && (
        <Tabs
          label="Columns"
          className="max-lg:*:grow max-[360px]:*:gap-1 max-[360px]:*:px-1 min-[360px]:px-3"
          value={tab}
          onChange={(lane) => setQuery({ column: lane === "needs_you" ? "" : lane })}
          tabs={tabs
            .filter((lane) => lane !== "in_review" || lane === tab || counts.in_review)
            .map((lane) => ({
              value: lane,
              label: (
                <>
                  {laneLabels[lane]}{" "}
                  {Boolean(counts[lane]) && <Count lane={lane} count={counts[lane]} filter={filter} />}
                </>
              ),
            }))}
        />
      )}
      {!wide && (
        <InHeader>
          <Button
            variant="ghost"
            square
            aria-label="Search and filter"
            aria-expanded={filtering}
            className={isFiltered(filter) ? "bg-ink/10 text-ink!" : "aria-expanded:text-ink"}
            onClick={() => setFiltering(!filtering)}
          >
            <Search className="max-md:size-[18px]!" />
          </Button>
        </InHeader>
      )}
      <MessageDialog />
      {(wide || filtering) && <FilterBar filter={filter} />}
      <SinceAway className="max-xl:rounded-none max-xl:border-x-0 max-xl:border-t-0 max-xl:shadow-none xl:mx-4 xl:mt-3 xl:-mb-1" />
      <div className="flex min-h-0 flex-1 max-xl:*:min-w-0 max-xl:*:flex-1 xl:gap-2 xl:px-4 xl:pt-3 xl:pb-4">
        {sides && <Side lanes={[laneOf("backlog"), laneOf("running")]} {...{ filter, counts, roomy }} />}
        {wide || tab === "needs_you" ? (
          <Inbox {...inbox} filter={filter} count={counts.needs_you} />
        ) : (
          <Column key={tab} {...laneOf(tab)} filter={filter} count={counts[tab]} />
        )}
        {sides && <Side lanes={[laneOf("in_review"), laneOf("ended")]} {...{ filter, counts, roomy }} />}
      </div>
    </div>
  );
}
