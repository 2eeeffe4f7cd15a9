import { z } from "zod";
import { findProject } from "../../projects/projects.ts";
import { clean, diskUse } from "../../upkeep/disk.ts";
import { adminProcedure, type Context, rest, router } from "../trpc.ts";

const project = z.string().optional().describe("A project's name or id. Default: all.");
const named = ({ app }: Context, name?: string) => (name === undefined ? undefined : findProject(app, name));

export const diskRouter = router({
  use: adminProcedure
    .meta(rest("GET", "/disk", "Read how much disk each project takes on the server."))
    .input(z.object({ project }))
    .query(async ({ ctx, input }) => diskUse(ctx.app, await named(ctx, input.project))),

  clean: adminProcedure
    .meta(rest("POST", "/clean", "Remove finished worktrees and unused caches. No work is lost."))
    .input(z.strictObject({ project }))
    .mutation(async ({ ctx, input }) => clean(ctx.app, ctx.user, await named(ctx, input.project))),
});
