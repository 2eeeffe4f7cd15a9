import type { BacklogView } from "@/server/flow-runs/backlog/backlog-view.ts";
import { formatTime } from "../ui/format";
import { Link } from "../ui/link";

export function describePlace({ held, starts_at, blocked_by }: BacklogView): string {
  if (starts_at) return `Starts ${formatTime(starts_at)}`;
  return held ? "Held until started" : blocked_by.length > 0 ? "Blocked" : "Waits its turn";
}

/** The prerequisites that a flow run in the backlog still waits for. */
export function WaitsFor({ blocked_by }: BacklogView) {
  return blocked_by.map(({ id, title }) => (
    <Link
      key={id}
      href={`/flow-runs/${id}`}
      draggable={false}
      title={title}
      className="relative max-w-full self-start truncate rounded-sm leading-6 hover:underline touch:leading-11"
    >
      After <span className="text-ink">#{id}</span> {title}
    </Link>
  ));
}
