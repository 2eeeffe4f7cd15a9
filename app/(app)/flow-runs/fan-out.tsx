import clsx from "clsx";
import type { Outputs } from "@/app/client/api";
import { formatCost } from "@/app/ui/format";
import { Link } from "@/app/ui/link";
import { StatusBadge, statusLooks } from "@/app/ui/status-badge";
import { statuses } from "@/server/engine/state.ts";
import { counted } from "@/server/text/counted.ts";

export type FanOut = Outputs["inspect"]["fanOuts"][number];

const MOST_NAMED = 8;

/** A child leads with its item, and says why if it waits or has failed. */
export function ChildRow({ child }: { child: FanOut["troubled"][number] }) {
  return (
    <li>
      <Link
        href={`/flow-runs/${child.id}`}
        className="flex min-h-9 flex-wrap items-center gap-x-2.5 px-3 py-1.5 -outline-offset-2 hover:bg-subtle touch:min-h-11"
      >
        <span className="min-w-0 flex-1 truncate font-medium">{child.item}</span>{" "}
        <span className="max-w-1/3 truncate text-xs text-muted tabular-nums">
          <span className="max-md:hidden">{child.flow} </span>#{child.id}
          {child.cost.usd !== 0 && <span className="max-md:hidden"> · {formatCost(child.cost)}</span>}
        </span>{" "}
        <StatusBadge flowRun={child} />{" "}
        {child.cause && <span className="line-clamp-2 w-full text-muted wrap-anywhere">{child.cause}</span>}
      </Link>
    </li>
  );
}

export function describeCounts({ total, counts, unstarted }: FanOut): string {
  const parts = [
    ...statuses.map((status) => [counts[status], statusLooks[status].label.toLowerCase()] as const),
    [unstarted.count, "not started"] as const,
  ].flatMap(([count, label]) =>
    count ? `${count.toLocaleString("en-US")} ${count > 1 ? label.replace("needs", "need") : label}` : [],
  );
  return `${counted(total, "item")}: ${parts.join(", ")}`;
}

/** How far a step's children came: the counts, those in trouble, and the items that never started. */
export function FanOutItems({ fanOut, className }: { fanOut: FanOut; className?: string }) {
  const { step, troubled, unstarted } = fanOut;
  const named = unstarted.items.slice(0, MOST_NAMED).filter(Boolean);
  const more = unstarted.count - named.length;
  return (
    <ul aria-label={`Items of ${step}`} className={clsx("divide-y overflow-clip", className)}>
      <li className="px-3 py-1.5 text-muted tabular-nums">{describeCounts(fanOut)}</li>
      {troubled.map((child) => (
        <ChildRow key={child.id} child={child} />
      ))}
      {named.length > 0 && (
        <li className="px-3 py-1.5 text-muted">
          <p className="line-clamp-3 wrap-anywhere">
            Not started: <span className="text-ink">{named.join(", ")}</span>
            {more > 0 && ` and ${more.toLocaleString("en-US")} more`}
          </p>
        </li>
      )}
    </ul>
  );
}
