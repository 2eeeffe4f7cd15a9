import { z } from "zod";
import { recordAudit } from "../../auth/audit.ts";
import { triggerName } from "../../channels/trigger.ts";
import {
  findIncoming,
  incomingColumns,
  incomingView,
  schemeOf,
  secretFor,
} from "../../channels/webhooks/incoming.ts";
import { schemeNames } from "../../channels/webhooks/schemes.ts";
import type { IncomingWebhook } from "../../store/generated/sqlite/client.ts";
import { id, project } from "../fields.ts";
import { linkBase } from "../link-base.ts";
import { adminProcedure, type Context, router } from "../trpc.ts";

const template = z
  .string()
  .max(16_000)
  .regex(/^[^\0]*$/, "must not hold a NUL character");
const secret = z
  .string()
  .trim()
  .regex(/^[ -~]{16,200}$/, "must be 16 to 200 ASCII characters")
  .optional()
  .describe("Only where the sender makes the secret. Default: a new one.");

const fields = z.strictObject({
  name: triggerName,
  project: project.optional(),
  flow: z.string(),
  args: z.record(z.string(), template).default({}).describe("A Liquid template for each argument."),
  condition: template
    .trim()
    .nullish()
    .transform((text) => text || null),
});

const route = (method: "GET" | "POST" | "PUT" | "DELETE", path: string, summary: string) =>
  adminProcedure.meta({ openapi: { method, path: `/incoming-webhooks${path}`, summary } });

async function changed(ctx: Context, action: string, row: IncomingWebhook) {
  await recordAudit(ctx.app, ctx.user, `incoming_webhook_${action}`, `${row.name}: starts ${row.flow}`);
  return incomingView(row, linkBase(ctx));
}

async function update(ctx: Context, action: string, { id }: IncomingWebhook, data: Partial<IncomingWebhook>) {
  return changed(ctx, action, await ctx.app.db.prisma.incomingWebhook.update({ where: { id }, data }));
}

export const incomingWebhooksRouter = router({
  list: route("GET", "", "List the incoming webhooks.")
    .input(z.object({}))
    .query(async ({ ctx }) => {
      const rows = await ctx.app.db.prisma.incomingWebhook.findMany({ orderBy: { id: "asc" } });
      return { items: rows.map((row) => incomingView(row, linkBase(ctx))) };
    }),

  create: route("POST", "", "Add an incoming webhook. Its secret is in this reply alone.")
    .input(fields.extend({ scheme: z.enum(schemeNames), secret }))
    .mutation(async ({ ctx, input: { scheme, ...input } }) => {
      const secret = secretFor(scheme, input.secret);
      const data = { ...(await incomingColumns(ctx.app, input)), scheme, secret, createdAt: new Date() };
      return {
        ...(await changed(ctx, "created", await ctx.app.db.prisma.incomingWebhook.create({ data }))),
        secret,
      };
    }),

  update: route("PUT", "/{id}", "Replace an incoming webhook's fields. Its address and secret stay.")
    .input(fields.extend({ id }))
    .mutation(async ({ ctx, input }) => {
      const row = await findIncoming(ctx.app, input.id);
      return update(
        ctx,
        "changed",
        row,
        await incomingColumns(ctx.app, { ...input, project: input.project ?? row.projectId }),
      );
    }),

  pause: route("POST", "/{id}/pause", "Pause or resume an incoming webhook.")
    .input(z.strictObject({ id, paused: z.boolean().default(true) }))
    .mutation(async ({ ctx, input: { id, paused } }) =>
      update(ctx, paused ? "paused" : "resumed", await findIncoming(ctx.app, id), { paused }),
    ),

  replaceSecret: route("POST", "/{id}/secret", "Replace an incoming webhook's secret.")
    .input(z.strictObject({ id, secret }))
    .mutation(async ({ ctx, input }) => {
      const row = await findIncoming(ctx.app, input.id);
      const secret = secretFor(schemeOf(row), input.secret);
      return { ...(await update(ctx, "secret_replaced", row, { secret })), secret };
    }),

  remove: route("DELETE", "/{id}", "Remove an incoming webhook.")
    .input(z.strictObject({ id }))
    .mutation(async ({ ctx, input }) => {
      const row = await findIncoming(ctx.app, input.id);
      await ctx.app.db.prisma.incomingWebhook.deleteMany({ where: input });
      await changed(ctx, "removed", row);
    }),
});
