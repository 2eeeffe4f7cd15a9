import clsx from "clsx";
import { limits } from "@/server/limits.ts";
import { StatusIcon } from "../ui/status-icon";
import type { Filter } from "./filter";
import type { ColumnName } from "./use-lanes";

export const laneLabels: Record<ColumnName, string> = {
  backlog: "Backlog",
  running: "Running",
  needs_you: "Needs you",
  in_review: "In review",
  ended: "Ended",
};

type CountProps = { lane: ColumnName; count?: number; filter: Filter };

export function Count({ lane, count, filter }: CountProps) {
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

/** Where the columns are tabs, the tab says the same. */
export function ColumnHeading({ className, ...count }: CountProps & { className?: string }) {
  return (
    <h2 className={clsx("flex shrink-0 items-center gap-2 font-medium max-xl:sr-only", className)}>
      <StatusIcon status={count.lane} />
      {laneLabels[count.lane]} {Boolean(count.count) && <Count {...count} />}
    </h2>
  );
}
