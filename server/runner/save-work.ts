import { saveFlowRun } from "../flow-runs/save-flow-run.ts";
import { UnclearWork } from "../workspace/save-work.ts";
import type { Ending, RunContext } from "./run-context.ts";

/** The last run of a flow run that has reached its end. Where the work is unclear, it asks. */
export async function saveRun({ core, flowRun, live, warn }: RunContext): Promise<Ending> {
  const chosen = flowRun.state.run?.exchanges?.at(-1)?.answer;
  try {
    await saveFlowRun(core, flowRun.id, { finishing: true, chosen, warn, signal: live.signal });
    return { outcome: "saved" };
  } catch (error) {
    if (!(error instanceof UnclearWork)) throw error;
    return {
      outcome: "question",
      question: error.message,
      options: error.choice ? [error.choice] : undefined,
    };
  }
}
