import { type BoundBudget, findSpent, isShared } from "../spending/budgets.ts";
import type { Core } from "../store/core.ts";
import { failOverdueParents, type ParentLimit } from "./children/overdue-parents.ts";
import { executorFor } from "./executors.ts";
import type { LiveRun } from "./live-run.ts";
import type { Meter } from "./meter.ts";
import type { Report } from "./report.ts";

export type Bounds = { budgets: BoundBudget[]; limits: ParentLimit[] };

const EVERY_MS = 2000;
// A turn that is nearly over may finish: cutting it off would waste what it has cost.
const BUDGET_GRACE_MS = 10_000;

/** Books a run's spending as it works, and holds it to the budgets and timeouts above it. Returns the function that stops. */
export function watchBounds(
  { core, report, live }: { core: Core; report: Report; live: LiveRun },
  meter: Meter,
  { budgets, limits }: Bounds,
  complain: (error: unknown) => void,
): () => void {
  let overSince: number | undefined;
  const timer = setInterval(async () => {
    if (!live.working) return;
    try {
      await meter.book();
      await failOverdueParents(core, report, limits);
      // A command that is cut off may not be safe to start again, so only an agent is.
      const spent = executorFor(live.job).resumable ? await findSpent(core, budgets) : undefined;
      overSince = spent && (overSince ?? Date.now());
      if (spent && overSince && Date.now() - overSince >= BUDGET_GRACE_MS)
        live.interrupt({
          type: "budget",
          spent: { ...spent, shared: isShared(spent.detail, live.job.flowRun) },
        });
    } catch (error) {
      complain(error);
    }
  }, EVERY_MS);
  return () => clearInterval(timer);
}
