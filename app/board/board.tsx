"use client";

import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { Search } from "lucide-react";
import { useSearchParams } from "next/navigation";
import { useEffect, useState, useSyncExternalStore } from "react";
import { flushSync } from "react-dom";
import { boardAddress, setQuery } from "../client/address";
import { trpc } from "../client/api";
import { MessageDialog } from "../messages/message-dialog";
import { InHeader } from "../shell/in-header";
import { Button } from "../ui/button";
import { Tabs } from "../ui/tabs";
import { useBoardKeys } from "./board-keys";
import { Column, Count, laneLabels } from "./column";
import { isFiltered, useFilter } from "./filter";
import { FilterBar } from "./filter-bar";
import { notePlace, useReturnToPlace } from "./place";
import { type ColumnName, useLanes } from "./use-lanes";

const columns: ColumnName[] = ["backlog", "running", "needs_you", "in_review", "ended"];
const tabs: ColumnName[] = ["needs_you", "running", "in_review", "backlog", "ended"];

const wideScreen = () => matchMedia("(width >= 64rem)");

function onWidthChange(changed: () => void) {
  const query = wideScreen();
  query.addEventListener("change", changed);
  return () => query.removeEventListener("change", changed);
}

export function Board() {
  const wide = useSyncExternalStore(
    onWidthChange,
    () => wideScreen().matches,
    () => true,
  );
  const filter = useFilter();
  const query = useSearchParams();
  const named = query.get("column");
  const tab = tabs.find((lane) => lane === named) ?? "needs_you";
  // Until the reader opens or folds them, the filters show while one is set.
  const [chosen, setFiltering] = useState<boolean | undefined>(isFiltered(filter) || undefined);
  const filtering = chosen ?? isFiltered(filter);
  const { data } = useQuery(trpc.board.counts.queryOptions(filter, { placeholderData: keepPreviousData }));
  const counts: Partial<Record<ColumnName, number>> = data
    ? { ...data, backlog: data.backlog + data.queued }
    : {};

  const lanes = useLanes(wide ? columns : [tab], filter);

  useReturnToPlace();
  useEffect(() => boardAddress.set(query.size > 0 ? `/?${query}` : "/"), [query]);

  useBoardKeys(() => {
    flushSync(() => setFiltering(true));
    document.querySelector<HTMLElement>("[type=search]")?.focus();
  });

  return (
    <div className="flex flex-col lg:h-full" onClickCapture={notePlace}>
      {!wide && (
        <Tabs
          label="Columns"
          className="*:grow max-[360px]:*:gap-1 max-[360px]:*:px-1 min-[360px]:px-3"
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
      <div className="min-h-0 flex-1 p-3 lg:grid lg:grid-cols-[minmax(0,4fr)_minmax(0,4fr)_minmax(24rem,9fr)_minmax(0,4fr)_minmax(0,4fr)] lg:gap-2 lg:px-4 lg:pb-4">
        {lanes.map((loaded) => (
          <Column key={loaded.lane} {...loaded} filter={filter} count={counts[loaded.lane]} />
        ))}
      </div>
    </div>
  );
}
