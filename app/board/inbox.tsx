import clsx from "clsx";
import { SetupNotice } from "../first-run/setup-notice";
import { Button } from "../ui/button";
import { loadLater } from "../ui/load-later";
import { Empty, QueryState } from "../ui/query-state";
import { ColumnHeading, laneLabels } from "./column-heading";
import { clearFilter, type Filter, isFiltered } from "./filter";
import { InboxCard } from "./inbox-card";
import { LoadMore } from "./load-more";
import { useOpenCard } from "./open-card";
import type { LoadedLane, WaitingCard } from "./use-lanes";

const AllClear = loadLater(async () => (await import("../first-run/all-clear")).AllClear);

/** The Needs you column: a row for each wait, and one of them open. */
export function Inbox({ filter, count, ...loaded }: LoadedLane & { filter: Filter; count?: number }) {
  const { lane, query } = loaded;
  const cards = loaded.cards.filter((card): card is WaitingCard => card.row !== undefined);
  const open = useOpenCard(cards.map(({ needs_you }) => needs_you.wait_id));
  const empty = isFiltered(filter) ? (
    <Empty title="No waiting card matches" action={<Button onClick={clearFilter}>Show every card</Button>} />
  ) : (
    <AllClear />
  );

  return (
    <section
      aria-label={laneLabels[lane]}
      data-lane={lane}
      className="relative flex min-h-0 min-w-0 flex-[1.5] [--list:clamp(21rem,43%,30rem)] lg:overflow-clip xl:rounded-xl xl:border xl:bg-surface xl:shadow-card"
    >
      {/* Nothing between here and a card is positioned, so the open card can leave the list. */}
      <div className={clsx("flex w-full flex-col", cards.length > 0 && "lg:w-(--list)")}>
        <ColumnHeading {...{ lane, count, filter }} className="h-10 border-b px-3" />
        <div className="min-h-0 flex-1 lg:overflow-y-auto">
          <div data-cards className="flex flex-col *:not-[article]:m-3">
            <SetupNotice />
            <QueryState query={query} isEmpty={() => cards.length === 0} empty={empty}>
              {() =>
                cards.map((card) => (
                  <InboxCard
                    key={card.needs_you.wait_id}
                    flowRun={card}
                    open={card.needs_you.wait_id === open}
                  />
                ))
              }
            </QueryState>
            <LoadMore {...loaded} />
          </div>
        </div>
      </div>
    </section>
  );
}
