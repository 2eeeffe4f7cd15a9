import { Refusal } from "../../errors.ts";
import type { Core } from "../../flow-runs/core.ts";
import { checkArguments } from "../../flows/arguments.ts";
import type { Json } from "../../flows/flow.ts";
import type { Schedule } from "../../store/generated/sqlite/client.ts";
import { readFiring, targetOf } from "../trigger.ts";
import { describeTiming, nextSlot } from "./slots.ts";

type Fields = {
  name: string;
  cron: string;
  time_zone: string;
  project?: number | string;
  flow: string;
  args: Record<string, unknown>;
  overlap: boolean;
};

export function scheduleView(row: Schedule) {
  const { id, name, cron, flow, overlap, paused } = row;
  const { next, ...timing } = describeTiming(row);
  return {
    id,
    name,
    cron,
    ...timing,
    project_id: row.projectId,
    flow,
    args: JSON.parse(row.args) as Record<string, Json>,
    overlap,
    paused,
    next: paused ? [] : next,
    last: readFiring(row.last),
  };
}

export async function findSchedule({ db }: Core, id: number): Promise<Schedule> {
  const row = await db.prisma.schedule.findUnique({ where: { id } });
  if (!row) throw new Refusal("not_found", `There is no schedule ${id}.`);
  return row;
}

/** Makes a schedule, or replaces `old`. Only the arguments that were given are kept, so defaults stay the flow's. */
export async function saveSchedule(core: Core, fields: Fields, old?: Schedule): Promise<Schedule> {
  const { name, cron, time_zone: timeZone, flow, args, overlap } = fields;
  const nextAt = nextSlot({ cron, timeZone });
  const { projectId, runnable } = await targetOf(core, fields.project ?? old?.projectId, flow);
  checkArguments(runnable.flow, args);
  const data = { name, cron, timeZone, projectId, flow, args: JSON.stringify(args), overlap };
  const { schedule } = core.db.prisma;
  if (!old) return schedule.create({ data: { ...data, nextAt, createdAt: new Date() } });
  const retimed = !old.paused && (cron !== old.cron || timeZone !== old.timeZone);
  return schedule.update({ where: { id: old.id }, data: { ...data, nextAt: retimed ? nextAt : undefined } });
}

/** Slots that pass during a pause are not made up for. */
export async function pauseSchedule({ db }: Core, row: Schedule, paused: boolean): Promise<Schedule> {
  if (row.paused === paused) return row;
  return db.prisma.schedule.update({
    where: { id: row.id },
    data: { paused, nextAt: paused ? null : nextSlot(row) },
  });
}
