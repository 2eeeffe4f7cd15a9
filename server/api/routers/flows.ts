import { z } from "zod";
import { catalogOf, findProject } from "../../flow-runs/projects.ts";
import { listFlows } from "../../flows/catalog.ts";
import { router, viewerProcedure } from "../trpc.ts";

export const flowsRouter = router({
  list: viewerProcedure
    .meta({ openapi: { method: "GET", path: "/flows", summary: "List the flows that a project can run." } })
    .input(z.object({ project: z.string().optional() }))
    .query(async ({ ctx: { app }, input }) => {
      const project = await findProject(app, input.project);
      const entries = listFlows(catalogOf(app, project)).filter((entry) => entry.overridden_by === null);
      const items = entries.map(({ name, scope, flow, errors }) => ({
        name,
        scope,
        description: flow?.description ?? null,
        when_to_use: flow?.when_to_use ?? null,
        args: flow?.args ?? {},
        errors,
      }));
      return { items };
    }),
});
