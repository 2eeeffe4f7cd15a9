import { isInstant } from "../engine/steps.ts";
import { stepOf } from "../flows/find-step.ts";
import type { Core } from "../store/core.ts";

/** What this process has committed since it opened its database. */
export type Activity = ReturnType<typeof watchActivity>;

/**
 * Counts commits for the metrics, and logs how runs end. A line holds ids and names but never an argument,
 * result or error text, which may hold secrets. An instant step only adds to a count.
 */
export function watchActivity({ flowRuns, logger }: Core) {
  const counts = {
    commits: 0,
    steps: 0,
    failedRuns: 0,
    lostRuns: 0,
    ended: { done: 0, failed: 0, stopped: 0 } as Record<string, number>,
  };
  flowRuns.on("committed", (commits) => {
    counts.commits++;
    for (const { flowRun, events } of commits) {
      if (flowRun.state.terminal) continue;
      const { id: flowRunId, name: flow } = flowRun;
      for (const event of events) {
        if (event.type === "run_ended") {
          const { run_id: runId, role, step = "", outcome, usage } = event;
          if (role === "step" && outcome !== "question") counts.steps++;
          if (outcome === "failed") counts.failedRuns++;
          else if (role === "step" && isInstant(stepOf(flowRun.flow, step))) continue;
          const line = { flowRunId, flow, runId, role, step, outcome, ...usage };
          logger.info(line, outcome === "failed" ? "A run failed" : "A run ended");
        } else if (event.type === "step_ended") {
          counts.steps++;
        } else if (event.type === "run_lost") {
          counts.lostRuns++;
          logger.warn({ flowRunId, flow, runId: event.run_id, step: event.step }, "A run was interrupted");
        } else if (event.type === "ended") {
          const { status } = event;
          counts.ended[status] = (counts.ended[status] ?? 0) + 1;
          logger[status === "done" ? "debug" : "info"]({ flowRunId, flow, status }, "A flow run ended");
        }
      }
    }
  });
  return counts;
}
