import { z } from "zod";
import { dismissAbsence, noteLook } from "../../flow-runs/away/last-look.ts";
import { summarizeAbsence } from "../../flow-runs/away/summary.ts";
import { browserProcedure, rest, router, viewerProcedure } from "../trpc.ts";

export const awayRouter = router({
  get: viewerProcedure
    .meta(
      rest("GET", "/away", "Read what was merged, is ready or is stuck since you last looked, and its cost."),
    )
    .query(async ({ ctx }) => ({ summary: await summarizeAbsence(ctx.app, ctx.user.id) })),

  dismiss: viewerProcedure
    .meta(rest("POST", "/away/dismiss", "Dismiss that summary. The next one starts now."))
    .input(z.strictObject({}))
    .mutation(async ({ ctx }) => {
      await dismissAbsence(ctx.app, ctx.user.id);
      return { summary: null };
    }),

  look: browserProcedure.mutation(({ ctx }) => noteLook(ctx.app, ctx.user.id)),
});
