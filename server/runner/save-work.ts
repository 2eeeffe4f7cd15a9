import { saveFlowRun } from "../flow-runs/save-flow-run.ts";
import type { Ending, RunContext } from "./run-context.ts";

/** The last run of a flow run that has reached its end. */
export async function saveRun({ core, flowRun, live }: RunContext): Promise<Ending> {
  await saveFlowRun(core, flowRun.id, { finishing: true, signal: live.signal });
  return { outcome: "saved" };
}
