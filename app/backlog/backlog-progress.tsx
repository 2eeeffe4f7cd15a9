import type { BacklogView } from "@/server/flow-runs/backlog/backlog-view.ts";
import type { FlowRunSummary } from "@/server/flow-runs/views.ts";
import { StopButton } from "../cards/stop-button";
import { useMe } from "../client/me";
import { loadLater } from "../ui/load-later";
import { StatusIcon } from "../ui/status-icon";
import { describePlace, WaitsFor } from "./waits-for";

const CardControls = loadLater(async () => (await import("./card-controls")).CardControls);

/** The lower part of a card that has not begun. */
export function BacklogProgress({ flowRun, backlog }: { flowRun: FlowRunSummary; backlog: BacklogView }) {
  const { canAct } = useMe();
  return (
    <div className="mt-1 flex flex-col text-xs text-muted">
      <WaitsFor {...backlog} />
      <div className="flex items-center gap-1.5">
        <StatusIcon status="backlog" />
        <span className="mr-auto text-ink">{describePlace(backlog)}</span>
        <StopButton flowRun={flowRun} variant="ghost" className="relative -mr-1.5 px-1.5! text-xs!" />
      </div>
      {canAct && (
        <div className="min-h-7 touch:min-h-11">
          <CardControls flowRun={flowRun} />
        </div>
      )}
    </div>
  );
}
