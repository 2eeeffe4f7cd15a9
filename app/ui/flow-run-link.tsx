import { CornerLeftUp } from "lucide-react";
import { Link } from "./link";

export function FlowRunLink({ id }: { id: number }) {
  return (
    <Link href={`/flow-runs/${id}`} className="link text-ink tabular-nums">
      #{id}
    </Link>
  );
}

/** Leads from a child flow run to its parent. */
export function ParentLink({ id }: { id: number }) {
  return (
    <Link
      href={`/flow-runs/${id}`}
      className="relative flex min-h-6 w-fit items-center gap-1 text-xs text-muted hover:underline touch:min-h-11"
    >
      <CornerLeftUp className="size-3" />
      Part of #{id}
    </Link>
  );
}
