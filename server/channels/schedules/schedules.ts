import { recordAudit } from "../../auth/audit.ts";
import type { Member } from "../../auth/roles.ts";
import { Refusal } from "../../errors.ts";
import { checkArguments } from "../../flows/arguments.ts";
import type { Json } from "../../flows/json.ts";
import type { Alarm } from "../../store/alarm.ts";
import type { Core } from "../../store/core.ts";
import type { Schedule } from "../../store/generated/sqlite/client.ts";
import { readFiring, requireProject, targetOf } from "../trigger.ts";
import { describeTiming, nextSlot } from "./slots.ts";

type Scheduling = Core & { scheduler: Alarm };

type Fields = {
  name: string;
  cron: string;
  time_zone: string;
  project?: number | string;
  flow: string;
  args: Record<string, unknown>;
  overlap: boolean;
};

function view(row: Schedule) {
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

export async function listSchedules({ db }: Core) {
  return (await db.prisma.schedule.findMany({ orderBy: { id: "asc" } })).map(view);
}

/** Only the arguments that were given are kept, so defaults stay the flow's. */
async function columnsOf(
  core: Core,
  { name, cron, time_zone: timeZone, project, flow, args, overlap }: Fields,
) {
  const nextAt = nextSlot({ cron, timeZone });
  const target = await targetOf(core, project, flow);
  checkArguments(target.runnable.flow, args);
  return {
    name,
    cron,
    timeZone,
    projectId: target.project.id,
    flow,
    args: JSON.stringify(args),
    overlap,
    nextAt,
  };
}

async function changed(core: Scheduling, admin: Member, how: string, row: Schedule) {
  core.scheduler.ring();
  const detail = `${row.name}: ${row.flow} at ${row.cron} (${row.timeZone})`;
  await recordAudit(core, admin, `schedule_${how}`, detail);
  return view(row);
}

export async function createSchedule(core: Scheduling, admin: Member, fields: Fields) {
  const data = { ...(await columnsOf(core, fields)), createdAt: new Date() };
  return changed(core, admin, "created", await core.db.prisma.schedule.create({ data }));
}

export async function changeSchedule(core: Scheduling, admin: Member, id: number, fields: Fields) {
  const old = await findSchedule(core, id);
  const columns = await columnsOf(core, { ...fields, project: fields.project ?? old.projectId });
  const retimed = !old.paused && (columns.cron !== old.cron || columns.timeZone !== old.timeZone);
  const data = { ...columns, nextAt: retimed ? columns.nextAt : undefined };
  return changed(core, admin, "changed", await core.db.prisma.schedule.update({ where: { id }, data }));
}

/** Slots that pass during a pause are not made up for. */
export async function pauseSchedule(core: Scheduling, admin: Member, id: number, paused: boolean) {
  const old = await findSchedule(core, id);
  if (old.paused === paused) return view(old);
  if (!paused) await requireProject(core, old.projectId);
  const data = { paused, nextAt: paused ? null : nextSlot(old) };
  const row = await core.db.prisma.schedule.update({ where: { id }, data });
  return changed(core, admin, paused ? "paused" : "resumed", row);
}

export async function removeSchedule(core: Scheduling, admin: Member, id: number): Promise<void> {
  const row = await findSchedule(core, id);
  await core.db.prisma.schedule.deleteMany({ where: { id } });
  await changed(core, admin, "removed", row);
}
