import { useQuery } from "@tanstack/react-query";
import type { FlowRunSummary } from "@/server/flow-runs/views.ts";
import { trpc, whenShown } from "../client/api";
import { CardChanges } from "../diff/card-changes";
import { LandButtons, LandHint } from "../diff/land-buttons";

/** What an ended flow run has left on its branch. */
export function Delivered({ flowRun }: { flowRun: FlowRunSummary }) {
  const { data: workspace } = useQuery(trpc.workspaces.get.queryOptions({ id: flowRun.id }, whenShown));
  if (!workspace?.branch) return null;
  return (
    <>
      <CardChanges flowRun={flowRun} />
      <div className="mt-1 flex flex-wrap gap-1.5 empty:hidden">
        <LandButtons flowRun={flowRun} className="relative text-xs!" />
        <LandHint flowRun={flowRun} />
      </div>
    </>
  );
}
