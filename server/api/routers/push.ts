import { z } from "zod";
import {
  addDevice,
  deviceDestination,
  listDevices,
  removeDevices,
  renewDevice,
  subscriptionSchema,
} from "../../channels/push/devices.ts";
import { vapidKeys } from "../../channels/push/vapid-keys.ts";
import { triggerName } from "../../channels/trigger.ts";
import { Refusal } from "../../errors.ts";
import { id } from "../fields.ts";
import { browserProcedure, type Context, router } from "../trpc.ts";

const signInOf = ({ user, sessionId }: Context & { sessionId: string }) => ({ userId: user.id, sessionId });

async function ownDevice({ app, user }: Context, id: number) {
  const device = await app.db.prisma.pushDevice.findFirst({ where: { id, userId: user.id } });
  if (!device) throw new Refusal("not_found", "This device no longer gets notifications.");
  return device;
}

export const pushRouter = router({
  key: browserProcedure.query(async ({ ctx }) => (await vapidKeys(ctx.app)).publicKey),

  devices: browserProcedure.query(({ ctx }) => listDevices(ctx.app, signInOf(ctx))),

  subscribe: browserProcedure
    .input(z.strictObject({ name: triggerName, subscription: subscriptionSchema }))
    .mutation(({ ctx, input: { name, subscription } }) =>
      addDevice(ctx.app, ctx.app.outbox, subscription, { ...signInOf(ctx), name }),
    ),

  renew: browserProcedure
    .input(subscriptionSchema)
    .mutation(({ ctx, input }) => renewDevice(ctx.app, input, signInOf(ctx))),

  test: browserProcedure.input(z.strictObject({ id })).mutation(async ({ ctx, input }) => {
    const to = deviceDestination(await ownDevice(ctx, input.id), ctx.user.name);
    await ctx.app.outbox.enqueue("push", to, { type: "test" });
  }),

  remove: browserProcedure
    .input(z.strictObject({ id }))
    .mutation(async ({ ctx, input }) =>
      removeDevices(ctx.app, ctx.app.outbox, [await ownDevice(ctx, input.id)]),
    ),
});
