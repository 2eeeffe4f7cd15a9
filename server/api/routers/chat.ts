import { z } from "zod";
import { serviceNames } from "../../channels/chat/services.ts";
import {
  describeServices,
  linkUser,
  registerCallback,
  removeService,
  saveService,
  sendTest,
} from "../../channels/chat/setup.ts";
import { linkBase } from "../link-base.ts";
import { adminProcedure, router } from "../trpc.ts";

const ofService = z.strictObject({ service: z.enum(serviceNames) });
const userId = z
  .string()
  .trim()
  .regex(/^[A-Za-z0-9][\w-]{0,63}$/, "must be the service's id for the user, of letters and digits");

export const chatRouter = router({
  list: adminProcedure.query(async ({ ctx }) => {
    const { interpreterName } = await import("../../channels/chat/interpret.ts");
    return {
      items: await describeServices(ctx.app, linkBase(ctx)),
      interpreter: interpreterName(ctx.app) ?? null,
    };
  }),

  save: adminProcedure
    .input(
      ofService.extend({
        values: z.record(z.string(), z.string().max(500)),
        new_secret: z.boolean().optional(),
      }),
    )
    .mutation(({ ctx, input }) => saveService(ctx.app, ctx.user, input, linkBase(ctx))),

  remove: adminProcedure
    .input(ofService)
    .mutation(({ ctx, input }) => removeService(ctx.app, ctx.user, input.service)),

  link: adminProcedure
    .input(ofService.extend({ user_id: userId, member_id: z.string().max(100) }))
    .mutation(({ ctx, input }) => linkUser(ctx.app, ctx.user, input.service, input.user_id, input.member_id)),

  unlink: adminProcedure
    .input(ofService.extend({ user_id: z.string().max(200) }))
    .mutation(({ ctx, input }) => linkUser(ctx.app, ctx.user, input.service, input.user_id, null)),

  test: adminProcedure
    .input(ofService)
    .mutation(({ ctx, input }) => sendTest(ctx.app, ctx.user, input.service)),

  register: adminProcedure
    .input(ofService)
    .mutation(({ ctx, input }) => registerCallback(ctx.app, ctx.user, input.service, linkBase(ctx))),
});
