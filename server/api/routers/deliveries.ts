import { z } from "zod";
import {
  discardDeliveries,
  failingDestinations,
  listDeliveries,
  retryDeliveries,
} from "../../channels/outbox/deliveries.ts";
import { cursor, limit } from "../fields.ts";
import { adminProcedure, rest, router } from "../trpc.ts";

const name = z.string().regex(/^\P{Cc}{1,200}$/u, "must be as the API gave it");
const address = z.strictObject({ channel: name, destination: name });

export const deliveriesRouter = router({
  list: adminProcedure
    .meta(rest("GET", "/deliveries", "List deliveries, the newest first."))
    .input(z.object({ limit: limit(50), cursor: cursor.optional() }))
    .query(({ ctx, input }) => listDeliveries(ctx.app, { ...input, viewer: ctx.user.id })),

  failing: adminProcedure
    .meta(rest("GET", "/deliveries/failing", "List the destinations that fail."))
    .input(z.object({}))
    .query(async ({ ctx }) => ({ items: await failingDestinations(ctx.app) })),

  retry: adminProcedure
    .meta(rest("POST", "/deliveries/retry", "Retry a destination's failed messages."))
    .input(address)
    .mutation(({ ctx, input }) => retryDeliveries(ctx.app, ctx.user, input)),

  discard: adminProcedure
    .meta(rest("POST", "/deliveries/discard", "Discard a destination's failed messages."))
    .input(address)
    .mutation(({ ctx, input }) => discardDeliveries(ctx.app, ctx.user, input)),
});
