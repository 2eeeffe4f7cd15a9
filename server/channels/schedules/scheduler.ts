import type { Actor } from "../../engine/events.ts";
import { Refusal } from "../../errors.ts";
import { checkArguments } from "../../flows/arguments.ts";
import { Alarm } from "../../store/alarm.ts";
import type { Core } from "../../store/core.ts";
import type { FlowRun } from "../../store/flow-run.ts";
import type { Schedule } from "../../store/generated/sqlite/client.ts";
import { type Firing, firing, readFiring, startTarget, targetOf } from "../trigger.ts";
import { raiseFailureCard } from "./failure-card.ts";
import { nextSlot } from "./slots.ts";

/** Ring it after a schedule has changed. A worker `fires` none, since it may lack the project or the flow. */
export function startScheduler(core: Core, { fires = true } = {}): Alarm {
  const alarm = new Alarm(core, () => fireDue(core));
  if (fires) alarm.ring();
  return alarm;
}

export async function startScheduled(
  core: Core,
  schedule: Schedule,
  actor: Actor,
  key?: string,
): Promise<FlowRun> {
  const target = await targetOf(core, schedule.projectId, schedule.flow);
  const args = checkArguments(target.runnable.flow, JSON.parse(schedule.args));
  const flowRun = await startTarget(core, target, { args, key }, actor);
  await core.db.prisma.schedule.updateMany({
    where: { id: schedule.id },
    data: { lastFlowRunId: flowRun.id, last: JSON.stringify(firing("started", flowRun.id)) },
  });
  return flowRun;
}

/** Returns the time of the next slot. */
async function fireDue(core: Core): Promise<Date | null> {
  const { schedule } = core.db.prisma;
  const due = await schedule.findMany({ where: { nextAt: { lte: new Date() } } });
  const fired = await Promise.allSettled(due.map((each) => fire(core, each)));
  for (const result of fired) if (result.status === "rejected") throw result.reason;
  return (await schedule.aggregate({ _min: { nextAt: true } }))._min.nextAt;
}

/**
 * The slot moves on only after its start, whose key names it: a crash between the two, or a second server,
 * comes to the same flow run. It moves past the present, so any number of missed slots are one catch-up.
 */
async function fire(core: Core, schedule: Schedule): Promise<void> {
  const missed = await startSlot(core, schedule);
  await core.db.prisma.schedule.updateMany({
    where: { id: schedule.id, nextAt: schedule.nextAt },
    data: { nextAt: nextSlot(schedule), last: missed && JSON.stringify(missed) },
  });
}

/** Returns why, if it starts nothing. */
async function startSlot(core: Core, schedule: Schedule): Promise<Firing | undefined> {
  const { id, name, nextAt, overlap, lastFlowRunId } = schedule;
  const key = `schedule:${id}:${nextAt?.getTime()}`;
  if (!overlap && lastFlowRunId !== null) {
    const open = await core.db.prisma.flowRun.findFirst({
      where: { id: lastFlowRunId, lane: { not: "ended" } },
      select: { startKey: true },
    });
    if (open && open.startKey !== key)
      return firing("skipped", lastFlowRunId, "The last flow run was still open.");
  }
  const actor = { kind: "system", name: `Schedule “${name}”` } as const;
  try {
    await startScheduled(core, schedule, actor, key);
    return undefined;
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    core.logger.warn({ schedule: name, reason: error.message }, "A schedule's slot could not start");
    if (readFiring(schedule.last)?.outcome !== "failed") {
      await raiseFailureCard(core, schedule, error.message, actor, `${key}:failed`);
    }
    return firing("failed", null, error.message);
  }
}
