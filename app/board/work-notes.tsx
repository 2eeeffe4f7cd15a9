import type { FlowRunSummary } from "@/server/flow-runs/views.ts";
import { ParentLink } from "../ui/flow-run-link";
import { loadLater } from "../ui/load-later";

const PullLine = loadLater(async () => (await import("./pull-line")).PullLine);
const SessionLine = loadLater(async () => (await import("../terminal/session-line")).SessionLine);

/** The lines under a card's title, in any column. */
export function WorkNotes({ flowRun }: { flowRun: FlowRunSummary }) {
  const { follows, follow_up_about, summary, pull_request, parent_id, terminal } = flowRun;
  return (
    <>
      {terminal && <SessionLine session={terminal} />}
      {follows && (
        <p className="mt-1 line-clamp-2 text-xs wrap-anywhere">
          <span className="text-muted">
            Follow-up of #{follows}
            {follow_up_about && ":"}
          </span>{" "}
          {follow_up_about}
        </p>
      )}
      {summary && <p className="mt-1 line-clamp-3 text-xs wrap-anywhere">{summary}</p>}
      {pull_request && <PullLine {...pull_request} />}
      {parent_id !== null && <ParentLink id={parent_id} />}
    </>
  );
}
