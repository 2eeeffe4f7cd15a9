import { system } from "../engine/events.ts";
import type { Progress } from "../engine/state.ts";
import { type OperationContext, StillWaiting } from "../flow-runs/operation.ts";
import { findStep, usesOperation } from "../flows/find-step.ts";
import { Alarm } from "../store/alarm.ts";
import type { Core } from "../store/core.ts";
import type { FlowRunHead } from "../store/flow-run.ts";
import { standingOfWork } from "./prerequisites.ts";

const waitingOperations = ["merge", "update_branch"] as const;

/** Returns once it is this flow run's turn to merge into `base`. The turn outlasts a crash, since it is a row. */
export async function takeTurn(
  { core, flowRun }: OperationContext,
  base: string,
  name: string,
): Promise<void> {
  const table = core.db.prisma.mergeTurn;
  const flowRunId = flowRun.id;
  const own = await table.upsert({
    where: { flowRunId },
    create: { flowRunId, base },
    update: { base, afterId: null },
  });
  if (own.holds === base) return;
  const first = await table.findFirst({ where: { base }, orderBy: { id: "asc" } });
  // Where two see themselves as the first, the unique column lets only one through.
  const taken =
    first?.id === own.id &&
    (await table.updateMany({ where: { flowRunId }, data: { holds: base } }).then(
      ({ count }) => count > 0,
      (error) => (error.code === "P2002" ? false : Promise.reject(error)),
    ));
  if (!taken) throw new StillWaiting({ for: "turn", reason: `Waits for its turn to merge into ${name}.` });
}

export async function leaveTurn({ core, flowRun }: OperationContext): Promise<void> {
  await core.db.prisma.mergeTurn.deleteMany({ where: { flowRunId: flowRun.id } });
}

/** A flow run that has a card, or has gone on to another step, must not hold up the others. */
function needsTurn({ flow, state }: FlowRunHead): boolean {
  const step = state.run?.role === "step" ? findStep(flow, state.run.step) : undefined;
  const isAtStep = step?.kind === "uses" && waitingOperations.some((name) => name === step.uses);
  return isAtStep && !state.wait && !state.pausedAbove;
}

/** Wakes the flow runs whose turn has come, or whose prerequisite has changed. */
export function watchTurns(core: Core): Alarm {
  const table = core.db.prisma.mergeTurn;
  let isEmpty = false;
  const wake = (id: number, { run }: Progress) =>
    run && core.flowRuns.dispatch(id, { type: "woken", run_id: run.id }, system);

  const alarm = new Alarm(core, async () => {
    const rows = await table.findMany({ orderBy: { id: "asc" } });
    isEmpty = rows.length === 0;
    const taken = new Set(rows.map(({ holds }) => holds));
    for (const { id, flowRunId, base, holds, afterId } of rows) {
      const head = await core.flowRuns.head(flowRunId);
      const waiting = head.state.run?.waiting;
      if (!needsTurn(head)) {
        await table.deleteMany({ where: { id } });
        if (holds) alarm.ring();
      } else if (afterId !== null) {
        if (
          waiting?.for === "prerequisite" &&
          (await standingOfWork(core, afterId)).standing !== waiting.seen
        )
          await wake(flowRunId, head.state);
      } else if (!taken.has(base)) {
        taken.add(base);
        if (waiting?.for === "turn") await wake(flowRunId, head.state);
      }
    }
    return null;
  });
  core.flowRuns.on("committed", (commits) => {
    const matters = commits.some(
      ({ flowRun, events }) =>
        usesOperation(flowRun.flow, waitingOperations) || (!isEmpty && events.at(-1)?.type === "ended"),
    );
    if (matters) alarm.ring();
  });
  alarm.ring();
  return alarm;
}
