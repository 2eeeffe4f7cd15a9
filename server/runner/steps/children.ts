import { saveUnmerged } from "../../flow-runs/save-flow-run.ts";
import { lastResult } from "../../flow-runs/views.ts";
import type { Json } from "../../flows/json.ts";
import type { Step } from "../../flows/step-kinds.ts";
import type { FlowRunHead } from "../../store/flow-run.ts";
import { withOutcomes } from "../../store/read-flow-runs.ts";
import { mergeInto } from "../../workspace/work/merge-into.ts";
import { checkResult, endWith } from "../check-result.ts";
import { indexOf } from "../children/children.ts";
import type { Ending, RunContext } from "../run-context.ts";

const ERRORS_SHOWN = 10;

/** The end of a step with children, once `advanceChildren` has found that its children have ended. */
export async function collectChildren(context: RunContext, step: Step): Promise<Ending> {
  const { core, runId } = context;
  const children = await core.flowRuns.heads({ where: { parentRunId: runId } });
  children.sort((a, b) => indexOf(a) - indexOf(b));
  const unfinished = children.filter(({ state }) => state.status !== "done");
  // The siblings of the one that failed were stopped because of it.
  const [cause] = unfinished.toSorted(
    (a, b) => a.since - b.since || a.state.status.localeCompare(b.state.status),
  );
  if (cause && !(step.allow_failures && unfinished.length < children.length))
    return { outcome: "failed", error: await describeFailure(context, cause) };

  const done = children.filter(({ state }) => state.status === "done");
  const results: Json[] = children.map(() => null);
  const errors = await keepChanges(context, done);
  const hasConflict = errors.size > 0;
  for (const child of done.filter(({ id }) => !errors.has(id))) {
    const result = lastResult(await withOutcomes(core.db, child));
    // A child that is one step has checked its own result.
    const error = step.kind === "flow" ? await checkResult(context, step, result) : undefined;
    if (error) errors.set(child.id, `${child.name} #${child.id}: ${error}`);
    else results[indexOf(child)] = result;
  }
  const isAllowed = step.allow_failures && !hasConflict && errors.size < done.length;
  if (errors.size === 0 || isAllowed) return endWithAll(context, step, results);
  const error = errors.values().take(ERRORS_SHOWN).toArray().join("\n");
  return { outcome: "failed", error, rejected: [...errors.keys()] };
}

function endWithAll(context: RunContext, step: Step, results: Json[]): Promise<Ending> {
  if (step.for_each !== undefined) return endWith(context, {}, results);
  if (step.kind !== "together") return endWith(context, {}, results[0] ?? null);
  const named = Object.keys(step.together).map((name, index) => [name, results[index] ?? null]);
  return endWith(context, step, Object.fromEntries(named));
}

async function describeFailure({ core }: RunContext, child: FlowRunHead): Promise<string> {
  const name = `its child ${child.name} #${child.id}`;
  if (child.state.status === "stopped") return `${name} was stopped`;
  const { state } = await withOutcomes(core.db, child);
  const error = state.outcomes.get(state.step)?.error;
  return `${name} failed at ${state.step}${error ? `: ${error}` : ""}`;
}

/**
 * Returns what went wrong for each child whose changes conflict. The user's checkout is no place to merge into, so
 * there a child's work stays on its own branch.
 */
async function keepChanges(context: RunContext, children: FlowRunHead[]): Promise<Map<number, string>> {
  const { core } = context;
  const errors = new Map<number, string>();
  const ids = children.flatMap(({ id, isolated, flow }) =>
    isolated || flow.workspace === "worktree" ? id : [],
  );
  if (ids.length === 0) return errors;
  const { flowRunId, kind } = await context.workspace();
  context.live.signal.throwIfAborted();
  if (kind !== "worktree") {
    for (const id of ids) await saveUnmerged(core, id);
    return errors;
  }
  for (const [id, paths] of await mergeInto(core, flowRunId, ids)) {
    const branch = await saveUnmerged(core, id);
    const where = branch ? `; they are on the branch ${branch}` : "";
    errors.set(
      id,
      `The changes of flow run ${id} conflict with others in ${paths}. None of them was applied${where}.`,
    );
  }
  return errors;
}
