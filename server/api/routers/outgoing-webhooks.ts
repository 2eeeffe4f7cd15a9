import { z } from "zod";
import { eventTypes, usualEvents } from "../../channels/webhooks/event-types.ts";
import {
  changeOutgoing,
  createOutgoing,
  listOutgoing,
  pauseOutgoing,
  removeOutgoing,
  replaceOutgoingSecret,
  testOutgoing,
} from "../../channels/webhooks/outgoing.ts";
import { id, label, pausing } from "../fields.ts";
import { adminProcedure, rest, router } from "../trpc.ts";

const fields = z.strictObject({
  name: label,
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
    .default(usualEvents),
});

export const outgoingWebhooksRouter = router({
  list: adminProcedure
    .meta(rest("GET", "/outgoing-webhooks", "List the outgoing webhooks."))
    .input(z.object({}))
    .query(async ({ ctx }) => ({ items: await listOutgoing(ctx.app) })),

  create: adminProcedure
    .meta(rest("POST", "/outgoing-webhooks", "Add an outgoing webhook. Only this reply shows its secret."))
    .input(fields)
    .mutation(({ ctx, input }) => createOutgoing(ctx.app, ctx.user, input)),

  update: adminProcedure
    .meta(rest("PUT", "/outgoing-webhooks/{id}", "Replace an outgoing webhook's fields. Its secret stays."))
    .input(fields.extend({ id }))
    .mutation(({ ctx, input }) => changeOutgoing(ctx.app, ctx.user, input.id, input)),

  pause: adminProcedure
    .meta(rest("POST", "/outgoing-webhooks/{id}/pause", "Pause or resume an outgoing webhook."))
    .input(pausing)
    .mutation(({ ctx, input }) => pauseOutgoing(ctx.app, ctx.user, input.id, input.paused)),

  replaceSecret: adminProcedure
    .meta(rest("POST", "/outgoing-webhooks/{id}/secret", "Replace an outgoing webhook's secret."))
    .input(z.strictObject({ id }))
    .mutation(({ ctx, input }) => replaceOutgoingSecret(ctx.app, ctx.user, input.id)),

  test: adminProcedure
    .meta(rest("POST", "/outgoing-webhooks/{id}/test", "Send an event of the type `test`."))
    .input(z.strictObject({ id }))
    .mutation(({ ctx, input }) => testOutgoing(ctx.app, input.id)),

  remove: adminProcedure
    .meta(rest("DELETE", "/outgoing-webhooks/{id}", "Remove an outgoing webhook."))
    .input(z.strictObject({ id }))
    .mutation(({ ctx, input }) => removeOutgoing(ctx.app, ctx.user, input.id)),
});
