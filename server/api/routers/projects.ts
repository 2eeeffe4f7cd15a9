import { z } from "zod";
import { dailyBudget } from "../../flow-runs/budgets.ts";
import { listProjects } from "../../flow-runs/projects.ts";
import { router, viewerProcedure } from "../trpc.ts";

export const projectsRouter = router({
  list: viewerProcedure
    .meta({ openapi: { method: "GET", path: "/projects", summary: "List the projects." } })
    .input(z.object({}))
    .query(async ({ ctx: { app } }) => ({
      items: (await listProjects(app)).map((project) => {
        const { id, name, path, setup, demo } = project;
        return {
          id,
          name,
          path,
          setup,
          demo,
          budget: dailyBudget(project),
          default: id === app.defaultProjectId,
        };
      }),
    })),
});
