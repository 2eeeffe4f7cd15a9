import { saveFlowRun } from "../flow-runs/save-flow-run.ts";
import { UnclearWork } from "../workspace/work/save-work.ts";
import { findWorkspace } from "../workspace/workspace.ts";
import type { Ending, RunContext } from "./run-context.ts";

/** Saves the work of a flow run that has reached its end, or a `ready` step. Where the work is unclear, it asks. */
export async function saveRun({ core, flowRun, live, warn }: RunContext): Promise<Ending> {
  const chosen = flowRun.state.run?.exchanges?.at(-1)?.answer;
  try {
    const purpose = flowRun.state.readying ? { sharing: true } : { finishing: true, warn };
    await saveFlowRun(core, flowRun.id, { ...purpose, chosen, signal: live.signal });
    if (!flowRun.state.readying) return { outcome: "saved" };
    return { outcome: "ready", commit: (await findWorkspace(core, flowRun.id))?.saved ?? null };
  } catch (error) {
    if (!(error instanceof UnclearWork)) throw error;
    return {
      outcome: "question",
      question: error.message,
      options: error.choice ? [error.choice] : undefined,
    };
  }
}
