import { storedWorkspaceOf } from "../../flow-runs/workspaces.ts";
import type { Core } from "../../store/core.ts";
import { readChanges } from "./read-changes.ts";

/** A flow run's changes at its last snapshot. It takes no new one, since every card on the screen asks. */
export async function readTotals(core: Core, id: number) {
  const workspace = await storedWorkspaceOf(core, await core.flowRuns.head(id));
  return workspace?.work ? readChanges(core, { read: "totals", flowRunId: workspace.flowRunId }) : null;
}
