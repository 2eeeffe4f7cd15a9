import { z } from "zod";
import { recordAudit } from "../../auth/audit.ts";
import {
  discardDeliveries,
  failingDestinations,
  listDeliveries,
  retryDeliveries,
} from "../../channels/outbox/deliveries.ts";
import { cursor } from "../fields.ts";
import { adminProcedure, router } from "../trpc.ts";

const name = z.string().regex(/^\P{Cc}{1,200}$/u, "must be as the API gave it");
const address = z.strictObject({ channel: name, destination: name });

export const deliveriesRouter = router({
  list: adminProcedure
    .meta({ openapi: { method: "GET", path: "/deliveries", summary: "List deliveries, the newest first." } })
    .input(z.object({ limit: z.int().min(1).max(1000).default(50), cursor: cursor.optional() }))
    .query(({ ctx, input }) => listDeliveries(ctx.app, input)),

  failing: adminProcedure
    .meta({
      openapi: { method: "GET", path: "/deliveries/failing", summary: "List the destinations that fail." },
    })
    .input(z.object({}))
    .query(async ({ ctx }) => ({ items: await failingDestinations(ctx.app) })),

  retry: adminProcedure
    .meta({
      openapi: { method: "POST", path: "/deliveries/retry", summary: "Send a destination's failures again." },
    })
    .input(address)
    .mutation(async ({ ctx: { app, user }, input }) => {
      const count = await retryDeliveries(app, input);
      app.outbox.wake();
      await recordAudit(app, user, "deliveries_retried", `${count} to ${input.channel} ${input.destination}`);
      return { count };
    }),

  discard: adminProcedure
    .meta({
      openapi: { method: "POST", path: "/deliveries/discard", summary: "Drop a destination's failures." },
    })
    .input(address)
    .mutation(async ({ ctx: { app, user }, input }) => {
      const count = await discardDeliveries(app, input);
      app.outbox.wake();
      await recordAudit(
        app,
        user,
        "deliveries_discarded",
        `${count} to ${input.channel} ${input.destination}`,
      );
      return { count };
    }),
});
