import { z } from "zod";
import { clean, diskUse } from "../../upkeep/disk.ts";
import { anyProject } from "../fields.ts";
import { onlyProject } from "../only-project.ts";
import { adminProcedure, rest, router } from "../trpc.ts";

export const diskRouter = router({
  use: adminProcedure
    .meta(rest("GET", "/disk", "Read how much disk each project takes on the server."))
    .input(z.object({ project: anyProject }))
    .query(async ({ ctx, input }) => diskUse(ctx.app, await onlyProject(ctx.app, input.project))),

  clean: adminProcedure
    .meta(rest("POST", "/clean", "Remove finished worktrees and unused caches. No work is lost."))
    .input(z.strictObject({ project: anyProject }))
    .mutation(async ({ ctx, input }) => clean(ctx.app, ctx.user, await onlyProject(ctx.app, input.project))),
});
