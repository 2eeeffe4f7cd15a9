import type { Firing } from "@/server/channels/trigger.ts";
import { FlowRunLink } from "../ui/flow-run-link";
import { RelativeTime } from "../ui/relative-time";

const words = { started: "Started", skipped: "Skipped", failed: "Could not start" };

/** What became of a schedule's last slot, or a webhook's last call. */
export function LastFiring({ last }: { last: Firing | null }) {
  if (!last) return null;
  const { outcome, at, reason, flow_run_id } = last;
  return (
    <p className={outcome === "failed" ? "whitespace-pre-line text-danger" : undefined}>
      {words[outcome]} <RelativeTime at={at} />: {reason}{" "}
      {flow_run_id !== null && <FlowRunLink id={flow_run_id} />}
    </p>
  );
}
