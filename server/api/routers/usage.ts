import { z } from "zod";
import { readUsage } from "../../spending/read-usage.ts";
import { measures } from "../../store/ledger.ts";
import { limit, usagePeriod } from "../fields.ts";
import { onlyProject } from "../only-project.ts";
import { rest, router, viewerProcedure } from "../trpc.ts";

export const usageRouter = router({
  get: viewerProcedure
    .meta(rest("GET", "/usage", "Read tokens, cost and time by day, project, flow and flow run."))
    .input(
      usagePeriod.extend({
        sort: z.enum(measures).default("usd"),
        limit: limit(20).describe("How many flow runs to list."),
      }),
    )
    .query(async ({ ctx: { app }, input: { project, ...query } }) => {
      const projectId = (await onlyProject(app, project))?.id;
      return readUsage(app, { ...query, projectId });
    }),
});
