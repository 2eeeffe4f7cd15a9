import { mayWrite } from "../../engine/steps.ts";
import type { Json } from "../../flows/json.ts";
import { readsStep } from "../../flows/reads-result.ts";
import { accessOf, innerSteps, type Step } from "../../flows/step-kinds.ts";
import { projectOf } from "../../projects/projects.ts";
import type { Core } from "../../store/core.ts";
import type { FlowRun } from "../../store/flow-run.ts";
import { readEvents } from "../../store/read-flow-runs.ts";
import { findRepository } from "../../workspace/git/find-repository.ts";
import { itemsOf, namedFlow } from "./child-flows.ts";

export type FanOut = { items: Json[]; parallel: number };

async function readFanOut({ db }: Core, runId: number): Promise<FanOut | undefined> {
  const row = await db.prisma.fanOut.findUnique({ where: { runId } });
  return row ? { items: JSON.parse(row.items), parallel: row.parallel } : undefined;
}

/** A run's children are settled once, as it begins: a list that reads the clock, say, would differ the next time. */
export async function fanOutOf(core: Core, parent: FlowRun, step: Step, runId: number): Promise<FanOut> {
  const known = await readFanOut(core, runId);
  if (known) return known;
  // First of all, since a retry that is refused must still have those children to hand to the next.
  const earlier = parent.state.run?.again ? await keepDoneChildren(core, parent, step, runId) : undefined;
  const items = earlier?.items ?? itemsOf(parent, step);
  const wanted = step.for_each === undefined ? items.length : (step.parallel ?? 1);
  const parallel = wanted > 1 && (await wouldShareFolder(core, parent, step)) ? 1 : wanted;
  await core.db.prisma.$executeRaw`
    INSERT INTO "FanOut" ("runId", "items", "parallel") VALUES (${runId}, ${JSON.stringify(items)}, ${parallel})
    ON CONFLICT DO NOTHING`;
  return (await readFanOut(core, runId)) ?? { items, parallel };
}

/**
 * Hands the children that a failed run had finished to its retry, so that no item is deployed or paid for twice.
 * One that the step rejected is left out. Returns the list that they belong to.
 */
async function keepDoneChildren(core: Core, { id, state }: FlowRun, step: Step, runId: number) {
  // Only the step's own error and count have changed since. A list that reads them is meant to differ.
  if (readsStep(step, ["for_each"], step.id)) return undefined;
  const [last] = await readEvents(core.db, id, [state.steps.get(step.id)?.seq ?? 0]);
  if (last?.type !== "run_ended" || last.outcome !== "failed") return undefined;
  const rejected = new Set(last.rejected);
  const done = await core.db.prisma.flowRun.findMany({
    where: { parentRunId: last.run_id, status: "done" },
    select: { id: true },
  });
  await core.flowRuns.moveChildren(
    done.map((child) => child.id).filter((child) => !rejected.has(child)),
    runId,
  );
  return readFanOut(core, last.run_id);
}

/** Whether several children would write in the project's own folder, where they cannot be kept apart. */
async function wouldShareFolder(core: Core, parent: FlowRun, step: Step): Promise<boolean> {
  const child = (await namedFlow(core, parent, step))?.flow;
  const severalWrite = child
    ? mayWrite(child) && child.workspace !== "worktree"
    : step.for_each === undefined
      ? innerSteps(step).filter((inner) => accessOf(inner) === "write").length > 1
      : accessOf(step) === "write";
  if (!severalWrite) return false;
  const above = await core.flowRuns.above(parent);
  const modes = [...above, parent].map(({ flow }) => flow.workspace);
  if (modes.includes("worktree")) return false;
  return modes[0] === "project" || !(await findRepository(core, (await projectOf(core, parent)).path));
}
