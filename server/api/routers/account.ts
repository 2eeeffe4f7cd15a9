import { renderSVG } from "uqr";
import { z } from "zod";
import { createLink } from "../../auth/links.ts";
import { hasPassword, passwordSchema, setPassword } from "../../auth/passwords.ts";
import { linkBase } from "../link-base.ts";
import { browserProcedure, rest, router, viewerProcedure } from "../trpc.ts";

export const accountRouter = router({
  me: viewerProcedure
    .meta(rest("GET", "/me", "Read the caller's name and role."))
    .query(async ({ ctx: { app, user } }) => {
      const { createdAt } = await app.db.prisma.user.findUniqueOrThrow({ where: { id: user.id } });
      return { ...user, has_password: await hasPassword(app, user), joined_at: createdAt.toISOString() };
    }),

  setPassword: browserProcedure
    .input(z.strictObject({ password: passwordSchema }))
    .mutation(({ ctx, input }) => setPassword(ctx.app, ctx.user, input.password, ctx.sessionId)),

  phoneLink: browserProcedure.mutation(async ({ ctx }) => {
    const link = await createLink(ctx.app, linkBase(ctx), { kind: "phone", userId: ctx.user.id });
    return {
      ...link,
      qr_code: `data:image/svg+xml,${encodeURIComponent(renderSVG(link.url, { border: 4 }))}`,
    };
  }),
});
