import type { RunInput } from "../engine/events.ts";
import type { Project } from "../projects/projects.ts";
import { type BoundBudget, budgetsOver, findSpent, findUnpriced, isShared } from "../spending/budgets.ts";
import type { Core } from "../store/core.ts";
import { readHistory } from "../store/read-flow-runs.ts";
import { executorFor } from "./executors.ts";
import type { RunJob } from "./jobs.ts";

/** `budgets` bind the run while it works. `refusal` is what it reports in place of starting. */
type Checked = { budgets: BoundBudget[]; refusal?: RunInput };

export async function checkBudgets(core: Core, job: RunJob, project: Project): Promise<Checked> {
  const { flowRun, runId: run_id, role } = job;
  const { budgeted, resumable: isAgent } = executorFor(job);
  const budgets = budgeted ? await budgetsOver(core, flowRun, project) : [];
  const spent = (await findSpent(core, budgets)) ?? (isAgent ? await findUnpriced(core, budgets) : undefined);
  if (role !== "proposer") {
    const shared = spent && isShared(spent.detail, flowRun);
    return { budgets, refusal: spent && { type: "budget_spent", run_id, ...spent, shared } };
  }
  if (!spent || (await wasAskedFor(core, job))) return { budgets: [] };
  const why = spent.detail.unpriced ? "cannot count its cost" : "is spent";
  const error = `The Proposer does not start by itself while a budget ${why}. You can still ask it with Propose.`;
  return { budgets: [], refusal: { type: "run_ended", run_id, outcome: "failed", error } };
}

/** As opposed to `propose: auto`, which starts the Proposer as a wait opens. */
async function wasAskedFor({ db }: Core, { flowRun }: RunJob): Promise<boolean> {
  const where = { type: { in: ["wait", "propose"] } };
  const [last] = await readHistory(db.prisma, flowRun.id, { where, take: 1, newestFirst: true });
  return last?.type === "propose";
}
