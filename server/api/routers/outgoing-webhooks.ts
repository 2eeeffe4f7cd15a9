import { z } from "zod";
import { recordAudit } from "../../auth/audit.ts";
import { listenersChanged } from "../../channels/outbox/stored-listeners.ts";
import { triggerName } from "../../channels/trigger.ts";
import { type EventType, eventTypes, usualEvents } from "../../channels/webhooks/event-types.ts";
import { schemes } from "../../channels/webhooks/schemes.ts";
import { webhookDestination } from "../../channels/webhooks/webhook-channel.ts";
import { Refusal } from "../../errors.ts";
import type { OutgoingWebhook } from "../../store/generated/sqlite/client.ts";
import { id } from "../fields.ts";
import { adminProcedure, type Context, router } from "../trpc.ts";

const fields = z.strictObject({
  name: triggerName,
  url: z
    .url({
      protocol: /^https?$/,
      normalize: true,
      error: "must be an address that starts with http:// or https://",
    })
    .max(2000)
    .regex(/^(?!\w+:\/\/[^/]*@)/, "must not hold a name or password"),
  events: z
    .array(z.enum(Object.values(eventTypes)))
    .min(1, "must name at least one event")
    .default(usualEvents)
    .transform((events) => JSON.stringify([...new Set(events)])),
});

const route = (method: "GET" | "POST" | "PUT" | "DELETE", path: string, summary: string) =>
  adminProcedure.meta({ openapi: { method, path: `/outgoing-webhooks${path}`, summary } });

function view({ id, name, url, events, paused }: OutgoingWebhook) {
  return { id, name, url, events: JSON.parse(events) as EventType[], paused };
}

async function find({ app }: Context, id: number): Promise<OutgoingWebhook> {
  const row = await app.db.prisma.outgoingWebhook.findUnique({ where: { id } });
  if (!row) throw new Refusal("not_found", `There is no outgoing webhook ${id}.`);
  return row;
}

async function changed({ app, user }: Context, action: string, row: OutgoingWebhook) {
  listenersChanged(app.db);
  // The rest of the address may be a secret.
  await recordAudit(app, user, `outgoing_webhook_${action}`, `${row.name}: to ${new URL(row.url).host}`);
  return view(row);
}

async function update(
  ctx: Context,
  action: string,
  { id, ...data }: Partial<OutgoingWebhook> & { id: number },
) {
  await find(ctx, id);
  return changed(ctx, action, await ctx.app.db.prisma.outgoingWebhook.update({ where: { id }, data }));
}

export const outgoingWebhooksRouter = router({
  list: route("GET", "", "List the outgoing webhooks.")
    .input(z.object({}))
    .query(async ({ ctx }) => ({
      items: (await ctx.app.db.prisma.outgoingWebhook.findMany({ orderBy: { id: "asc" } })).map(view),
    })),

  create: route("POST", "", "Add an outgoing webhook. Its secret is in this reply alone.")
    .input(fields)
    .mutation(async ({ ctx, input }) => {
      const secret = schemes.standard.newSecret();
      const row = await ctx.app.db.prisma.outgoingWebhook.create({
        data: { ...input, secret, createdAt: new Date() },
      });
      return { ...(await changed(ctx, "created", row)), secret };
    }),

  update: route("PUT", "/{id}", "Replace an outgoing webhook's fields. Its secret stays.")
    .input(fields.extend({ id }))
    .mutation(({ ctx, input }) => update(ctx, "changed", input)),

  pause: route("POST", "/{id}/pause", "Pause or resume an outgoing webhook.")
    .input(z.strictObject({ id, paused: z.boolean().default(true) }))
    .mutation(({ ctx, input }) => update(ctx, input.paused ? "paused" : "resumed", input)),

  replaceSecret: route("POST", "/{id}/secret", "Replace an outgoing webhook's secret.")
    .input(z.strictObject({ id }))
    .mutation(async ({ ctx, input }) => {
      const secret = schemes.standard.newSecret();
      return { ...(await update(ctx, "secret_replaced", { ...input, secret })), secret };
    }),

  test: route("POST", "/{id}/test", "Send an event of the type `test`.")
    .input(z.strictObject({ id }))
    .mutation(async ({ ctx, input }) => {
      const message = { type: "test", at: Date.now() };
      await ctx.app.outbox.enqueue("webhook", webhookDestination(await find(ctx, input.id)), message);
    }),

  remove: route("DELETE", "/{id}", "Remove an outgoing webhook.")
    .input(z.strictObject({ id }))
    .mutation(async ({ ctx, input }) => {
      const row = await find(ctx, input.id);
      await ctx.app.db.prisma.outgoingWebhook.deleteMany({ where: input });
      await ctx.app.outbox.forget("webhook", webhookDestination(row).id);
      await changed(ctx, "removed", row);
    }),
});
