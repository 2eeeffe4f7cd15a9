import { z } from "zod";
import { readLogPart } from "../../flow-runs/read-log-part.ts";
import { readTrail } from "../../flow-runs/trail.ts";
import { id } from "../fields.ts";
import { router, viewerProcedure } from "../trpc.ts";

/** What only the flow run's page reads. */
export const inspectRouter = router({
  trail: viewerProcedure.input(z.object({ id })).query(({ ctx, input }) => readTrail(ctx.app, input.id)),

  logPart: viewerProcedure
    .input(z.object({ id, run_id: id, after: id.optional(), before: id.optional(), known: id.optional() }))
    .query(({ ctx, input: { id, run_id, ...range } }) =>
      readLogPart(ctx.app, { flowRunId: id, runId: run_id, ...range }),
    ),

  /** How many child flow runs have each status. */
  children: viewerProcedure.input(z.object({ id })).query(async ({ ctx, input }) => {
    const groups = await ctx.app.db.prisma.flowRun.groupBy({
      by: "status",
      where: { parentId: input.id },
      _count: true,
    });
    return Object.fromEntries(groups.map(({ status, _count }) => [status, _count]));
  }),
});
