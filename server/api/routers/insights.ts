import { z } from "zod";
import { readInsights, readLeverage } from "../../improve/insights.ts";
import { sample } from "../../improve/signals.ts";
import { limit, project } from "../fields.ts";
import { rest, router, viewerProcedure } from "../trpc.ts";

export const flowQuery = z.strictObject({
  name: z.string(),
  project: project.optional(),
  limit: limit(sample.usual, sample.most).describe("How many of the flow's last ended flow runs to read."),
});

export const insightsRouter = router({
  leverage: viewerProcedure
    .meta(rest("GET", "/flows/{name}/leverage", "Rank a flow's steps by leverage."))
    .input(z.object(flowQuery.shape))
    .query(({ ctx, input }) => readLeverage(ctx.app, input)),

  get: viewerProcedure
    .meta(
      rest(
        "GET",
        "/flows/{name}/insights",
        "Read every signal of a flow's steps, its waits, and whether its improvements held.",
      ),
    )
    .input(z.object(flowQuery.shape))
    .query(({ ctx, input }) => readInsights(ctx.app, input)),
});
