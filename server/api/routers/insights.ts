import { z } from "zod";
import { readInsights, readLeverage } from "../../improve/insights.ts";
import { sample } from "../../improve/signals.ts";
import { project } from "../fields.ts";
import { router, viewerProcedure } from "../trpc.ts";

export const flowQuery = z.strictObject({
  name: z.string(),
  project: project.optional(),
  limit: z
    .int()
    .min(1)
    .max(sample.most)
    .default(sample.usual)
    .describe("How many of the flow's last ended flow runs to read."),
});

export const insightsRouter = router({
  leverage: viewerProcedure
    .meta({
      openapi: {
        method: "GET",
        path: "/flows/{name}/leverage",
        summary: "Rank a flow's steps by how much there is to gain at each, the highest first.",
      },
    })
    .input(z.object(flowQuery.shape))
    .query(({ ctx, input }) => readLeverage(ctx.app, input)),

  get: viewerProcedure
    .meta({
      openapi: {
        method: "GET",
        path: "/flows/{name}/insights",
        summary: "Read every signal of a flow's steps, its waits, and whether its improvements held.",
      },
    })
    .input(z.object(flowQuery.shape))
    .query(({ ctx, input }) => readInsights(ctx.app, input)),
});
