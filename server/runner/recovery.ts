import type { Role } from "../engine/events.ts";
import { hasEnded } from "../engine/state.ts";
import { kindOf, stepOf } from "../engine/steps.ts";
import { gateCommands } from "../flows/gates.ts";
import type { Core } from "../store/core.ts";
import type { FlowRunHead } from "../store/flow-run.ts";
import { IS_OPEN } from "../store/flow-run.ts";

/** Names a run that needs looking at. What to do is read from its flow run, so a call can never be out of date. */
export type Call = { flowRunId: number; runId: number };

export type Unfinished = Call & { head: FlowRunHead };

/**
 * - `instant`: a `set` step that needs no process, which any runner may do, even twice.
 * - `children`: it only follows its child flow runs.
 * - `queued`: it is ready for a runner.
 * - `started`: if its runner does not have it, it is lost.
 * - `over`: it no longer owns its flow run, or is parked.
 */
export function standingOf({ flow, state: { run, wait } }: FlowRunHead, runId: number) {
  if (wait?.proposer === runId) return "queued";
  if (run?.id !== runId || run.phase === "parked") return "over";
  if (run.role === "save") return "queued";
  const step = run.role === "step" ? stepOf(flow, run.step) : undefined;
  const kind = step && kindOf(step);
  if (kind === "flow") return "children";
  if (step && kind === "set") return gateCommands(step).length > 0 ? "queued" : "instant";
  return run.phase === "queued" ? "queued" : "started";
}

export function roleOf({ state: { run } }: FlowRunHead, runId: number): Role {
  return run?.id === runId ? run.role : "proposer";
}

export function runsOf(head: FlowRunHead): Unfinished[] {
  const { run, wait } = head.state;
  return [wait?.proposer, run?.phase === "parked" ? undefined : run?.id].flatMap((runId) =>
    runId === undefined ? [] : [{ flowRunId: head.id, runId, head }],
  );
}

/** The runs that the database says are due or under way. */
export async function findUnfinished(core: Core): Promise<Unfinished[]> {
  const busy = await core.flowRuns.heads({ where: { busy: 1 }, orderBy: { id: "asc" } });
  const unfinished = busy.flatMap(runsOf);

  // A crash between a parent's stop and its children's would leave them open.
  const parents = await core.db.prisma.$queryRawUnsafe<
    { parentId: number | bigint; parentRunId: number | bigint }[]
  >(`
    SELECT DISTINCT "parentId", "parentRunId" FROM "FlowRun"
    WHERE ${IS_OPEN} AND "parentId" IS NOT NULL`);
  const known = new Set(unfinished.map(({ runId }) => runId));
  for (const { parentId, parentRunId } of parents) {
    if (known.has(Number(parentRunId))) continue;
    const head = await core.flowRuns.head(Number(parentId));
    unfinished.push({ flowRunId: head.id, runId: Number(parentRunId), head });
  }
  return unfinished;
}

export function hasChildSteps({ flow }: FlowRunHead): boolean {
  return flow.steps.some((step) => kindOf(step) === "flow");
}

/** A flow run that has ended has what is left in its worktree committed. A child that is done leaves that to its parent. */
export function hasWorkToSave({ parentId, isolated, flow, state }: FlowRunHead): boolean {
  const hasOwn = isolated || flow.workspace === "worktree";
  return (
    hasEnded(state) &&
    (parentId === null ? flow.workspace !== "project" : hasOwn && state.status !== "done") &&
    flow.steps.some(({ kind }) => kind !== "set" && kind !== "ask")
  );
}
