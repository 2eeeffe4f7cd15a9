import { z } from "zod";
import {
  changeIncoming,
  createIncoming,
  listIncoming,
  pauseIncoming,
  removeIncoming,
  replaceIncomingSecret,
} from "../../channels/webhooks/incoming.ts";
import { schemeNames } from "../../channels/webhooks/schemes.ts";
import { id, label, pausing, project } from "../fields.ts";
import { linkBase } from "../link-base.ts";
import { adminProcedure, type Context, rest, router } from "../trpc.ts";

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
  name: label,
  project: project.optional(),
  flow: z.string(),
  args: z.record(z.string(), template).default({}).describe("A Liquid template for each argument."),
  condition: template
    .trim()
    .nullish()
    .transform((text) => text || null),
});

const editor = (ctx: Context) => ({ admin: ctx.user, base: linkBase(ctx) });

export const incomingWebhooksRouter = router({
  list: adminProcedure
    .meta(rest("GET", "/incoming-webhooks", "List the incoming webhooks."))
    .input(z.object({}))
    .query(async ({ ctx }) => ({ items: await listIncoming(ctx.app, linkBase(ctx)) })),

  create: adminProcedure
    .meta(rest("POST", "/incoming-webhooks", "Add an incoming webhook. Only this reply shows its secret."))
    .input(fields.extend({ scheme: z.enum(schemeNames), secret }))
    .mutation(({ ctx, input }) => createIncoming(ctx.app, editor(ctx), input)),

  update: adminProcedure
    .meta(
      rest(
        "PUT",
        "/incoming-webhooks/{id}",
        "Replace an incoming webhook's fields. Its address and secret stay.",
      ),
    )
    .input(fields.extend({ id }))
    .mutation(({ ctx, input }) => changeIncoming(ctx.app, editor(ctx), input.id, input)),

  pause: adminProcedure
    .meta(rest("POST", "/incoming-webhooks/{id}/pause", "Pause or resume an incoming webhook."))
    .input(pausing)
    .mutation(({ ctx, input }) => pauseIncoming(ctx.app, editor(ctx), input.id, input.paused)),

  replaceSecret: adminProcedure
    .meta(rest("POST", "/incoming-webhooks/{id}/secret", "Replace an incoming webhook's secret."))
    .input(z.strictObject({ id, secret }))
    .mutation(({ ctx, input }) => replaceIncomingSecret(ctx.app, editor(ctx), input.id, input.secret)),

  remove: adminProcedure
    .meta(rest("DELETE", "/incoming-webhooks/{id}", "Remove an incoming webhook."))
    .input(z.strictObject({ id }))
    .mutation(({ ctx, input }) => removeIncoming(ctx.app, editor(ctx), input.id)),
});
