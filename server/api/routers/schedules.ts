import { z } from "zod";
import { recordAudit } from "../../auth/audit.ts";
import { startScheduled } from "../../channels/schedules/scheduler.ts";
import {
  findSchedule,
  pauseSchedule,
  saveSchedule,
  scheduleView,
} from "../../channels/schedules/schedules.ts";
import { describeTiming } from "../../channels/schedules/slots.ts";
import { triggerName } from "../../channels/trigger.ts";
import { flowRunView } from "../../flow-runs/views.ts";
import type { Schedule } from "../../store/generated/sqlite/client.ts";
import { id, project } from "../fields.ts";
import { adminProcedure, type Context, memberProcedure, router, viewerProcedure } from "../trpc.ts";

const timing = z.strictObject({
  cron: z.string().trim().max(200).describe("Five fields: minute, hour, day, month, weekday."),
  time_zone: z.string().trim().max(100).describe("An IANA name, such as Europe/Berlin."),
});

const fields = timing.extend({
  name: triggerName,
  project: project.optional(),
  flow: z.string(),
  args: z.record(z.string(), z.unknown()).default({}),
  overlap: z.boolean().default(false).describe("Start even while the last flow run is still open."),
});

async function changed({ app, user }: Context, action: string, row: Schedule) {
  app.scheduler.ring();
  await recordAudit(
    app,
    user,
    `schedule_${action}`,
    `${row.name}: ${row.flow} at ${row.cron} (${row.timeZone})`,
  );
  return scheduleView(row);
}

export const schedulesRouter = router({
  list: viewerProcedure
    .meta({ openapi: { method: "GET", path: "/schedules", summary: "List the schedules." } })
    .input(z.object({}))
    .query(async ({ ctx }) => ({
      items: (await ctx.app.db.prisma.schedule.findMany({ orderBy: { id: "asc" } })).map(scheduleView),
    })),

  preview: viewerProcedure
    .input(timing)
    .query(({ input }) => describeTiming({ cron: input.cron, timeZone: input.time_zone })),

  create: adminProcedure
    .meta({ openapi: { method: "POST", path: "/schedules", summary: "Add a schedule." } })
    .input(fields)
    .mutation(async ({ ctx, input }) => changed(ctx, "created", await saveSchedule(ctx.app, input))),

  update: adminProcedure
    .meta({ openapi: { method: "PUT", path: "/schedules/{id}", summary: "Replace a schedule's fields." } })
    .input(fields.extend({ id }))
    .mutation(async ({ ctx, input }) =>
      changed(ctx, "changed", await saveSchedule(ctx.app, input, await findSchedule(ctx.app, input.id))),
    ),

  pause: adminProcedure
    .meta({
      openapi: { method: "POST", path: "/schedules/{id}/pause", summary: "Pause or resume a schedule." },
    })
    .input(z.strictObject({ id, paused: z.boolean().default(true) }))
    .mutation(async ({ ctx, input: { id, paused } }) => {
      const row = await pauseSchedule(ctx.app, await findSchedule(ctx.app, id), paused);
      return changed(ctx, paused ? "paused" : "resumed", row);
    }),

  remove: adminProcedure
    .meta({ openapi: { method: "DELETE", path: "/schedules/{id}", summary: "Remove a schedule." } })
    .input(z.strictObject({ id }))
    .mutation(async ({ ctx, input }) => {
      const row = await findSchedule(ctx.app, input.id);
      await ctx.app.db.prisma.schedule.deleteMany({ where: input });
      await changed(ctx, "removed", row);
    }),

  run: memberProcedure
    .meta({
      openapi: { method: "POST", path: "/schedules/{id}/run", summary: "Start a schedule's flow now." },
    })
    .input(z.strictObject({ id }))
    .mutation(async ({ ctx: { app, actor }, input }) =>
      flowRunView(app, await startScheduled(app, await findSchedule(app, input.id), actor)),
    ),
});
