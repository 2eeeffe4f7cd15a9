import { z } from "zod";
import { Refusal } from "../../errors.ts";
import { advanceBacklog } from "../../flow-runs/backlog/advance-backlog.ts";
import { forgeInput } from "../../forges/kinds.ts";
import {
  changeProject,
  createProject,
  projectFields,
  projectView,
  removeProject,
} from "../../projects/change-projects.ts";
import { describeForges, removeForge, setForge } from "../../projects/forges.ts";
import { findProject, listProjects, type Project } from "../../projects/projects.ts";
import { activeTriggers } from "../../projects/triggers.ts";
import { budgetToday } from "../../spending/budgets.ts";
import { id } from "../fields.ts";
import { adminProcedure, type Context, rest, router, viewerProcedure } from "../trpc.ts";

const view = async ({ app }: Context, found: Project) => ({
  ...projectView(found),
  budget_today: await budgetToday(app, found),
  default: found.id === app.defaultProjectId,
});

export const projectsRouter = router({
  list: viewerProcedure
    .meta(rest("GET", "/projects", "List the projects."))
    .input(z.object({}))
    .query(async ({ ctx }) => ({
      items: await Promise.all((await listProjects(ctx.app)).map((each) => view(ctx, each))),
    })),

  add: adminProcedure
    .meta(rest("POST", "/projects", "Add a folder as a project."))
    .input(projectFields.extend({ path: z.string().trim().min(1).max(4096) }))
    .mutation(async ({ ctx, input: { path, ...fields } }) =>
      view(ctx, await createProject(ctx.app, ctx.user, path, fields)),
    ),

  change: adminProcedure
    .meta(rest("PATCH", "/projects/{id}", "Change a project."))
    .input(projectFields.extend({ id }))
    .mutation(async ({ ctx, input: { id, ...fields } }) => {
      const changed = await changeProject(ctx.app, ctx.user, await findProject(ctx.app, id), fields);
      ctx.app.budgets.review();
      await advanceBacklog(ctx.app);
      return view(ctx, changed);
    }),

  remove: adminProcedure
    .meta(rest("DELETE", "/projects/{id}", "Remove a project; its history stays."))
    .input(z.strictObject({ id }))
    .mutation(async ({ ctx, input }) => {
      const found = await findProject(ctx.app, input.id);
      if (found.id === ctx.app.defaultProjectId) {
        throw new Refusal(
          "conflict",
          `The server was started in ${found.name}, and would add it again. Start the server with another --project first.`,
        );
      }
      const paused = await removeProject(ctx.app, ctx.user, found);
      return { ...view(ctx, found), paused };
    }),

  /** What removing the project would pause. */
  triggers: adminProcedure
    .input(z.strictObject({ id }))
    .query(({ ctx, input }) => activeTriggers(ctx.app, input.id)),

  forges: adminProcedure
    .meta(rest("GET", "/forges", "List the forges, and each project's."))
    .input(z.object({}))
    .query(({ ctx }) => describeForges(ctx.app)),

  /** It always takes the token, so that a stored one cannot be sent to a new address. */
  setForge: adminProcedure
    .meta(rest("PUT", "/forges/{host}", "Set a forge and its token."))
    .input(forgeInput)
    .mutation(({ ctx, input: { host, ...entry } }) => setForge(ctx.app, ctx.user, host, entry)),

  removeForge: adminProcedure
    .meta(rest("DELETE", "/forges/{host}", "Remove a forge and its token."))
    .input(z.strictObject({ host: z.string() }))
    .mutation(({ ctx, input }) => removeForge(ctx.app, ctx.user, input.host)),
});
