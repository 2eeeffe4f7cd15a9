import clsx from "clsx";
import { loadLater } from "../ui/load-later";
import { QueryState } from "../ui/query-state";
import { ColumnHeading, laneLabels } from "./column-heading";
import type { Filter } from "./filter";
import { LoadMore } from "./load-more";
import type { ColumnName, LoadedLane } from "./use-lanes";

const BacklogToolbar = loadLater(async () => (await import("../backlog/toolbar")).BacklogToolbar);
const BoardCard = loadLater(async () => (await import("./board-card")).BoardCard);

const whenEmpty: Partial<Record<ColumnName, string>> = {
  backlog: "Nothing is in the backlog",
  running: "Nothing is running",
  in_review: "Nothing is in review",
  ended: "Nothing has ended",
};

export const takesRoom = ({ cards, query }: LoadedLane) => cards.length > 0 || (query.isError && !query.data);

type Props = LoadedLane & {
  filter: Filter;
  count?: number;
  /** It is empty, and only its name shows, on its side. */
  rail?: boolean;
};

/** A column of flow runs that need nobody. Beside the inbox, an empty one is only its heading. */
export function Column({ filter, count, rail, ...loaded }: Props) {
  const { lane, query, cards } = loaded;
  const filled = takesRoom(loaded);
  return (
    <section
      aria-label={laneLabels[lane]}
      data-lane={lane}
      data-rail={rail || undefined}
      className={clsx(
        "group/column relative flex min-h-0 flex-col max-xl:p-3 xl:rounded-xl xl:bg-ink/3 xl:dark:bg-ink/2",
        rail ? "w-9 shrink-0 grow items-center" : "min-w-0",
        filled ? "xl:flex-1" : "shrink-0",
      )}
    >
      <ColumnHeading
        {...{ lane, count, filter }}
        className={clsx(rail ? "px-3 [writing-mode:vertical-rl]" : "h-10 px-3", !filled && "text-muted")}
      />
      {lane === "backlog" && (
        <BacklogToolbar project={filter.project} isEmpty={!cards.some((card) => card.backlog)} />
      )}
      <div
        className={clsx(
          "relative min-h-0 flex-1 scroll-py-1 xl:overflow-y-auto xl:px-1.5 xl:pt-0.5 xl:pb-1.5",
          !filled && "xl:hidden",
        )}
      >
        <div data-cards className="flex flex-col gap-1.5">
          <QueryState
            query={query}
            isEmpty={() => cards.length === 0}
            empty={<p className="py-10 text-center text-muted">{whenEmpty[lane]}</p>}
          >
            {() => cards.map((card) => <BoardCard key={card.id} flowRun={card} />)}
          </QueryState>
          <LoadMore {...loaded} />
        </div>
      </div>
    </section>
  );
}
