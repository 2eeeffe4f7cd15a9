import { z } from "zod";
import { editFlowRun, hold, move, release, releaseAll } from "../../flow-runs/backlog/change-backlog.ts";
import { flowRunView } from "../../flow-runs/views.ts";
import { findProject } from "../../projects/projects.ts";
import { after, id, project, title } from "../fields.ts";
import { memberProcedure, rest, router } from "../trpc.ts";

const at = z.iso
  .datetime({ offset: true, error: "must be a time with its zone, such as 2030-01-31T22:00:00Z" })
  .transform((text) => Date.parse(text))
  .describe("When to start. Default: now.");

export const backlogRouter = router({
  start: memberProcedure
    .meta(rest("POST", "/flow-runs/{id}/start", "Release a held flow run, now or `at` a time."))
    .input(z.strictObject({ id, at: at.optional() }))
    .mutation(async ({ ctx: { app, actor }, input }) =>
      flowRunView(app, await release(app, input.id, input.at, actor)),
    ),

  hold: memberProcedure
    .meta(rest("POST", "/flow-runs/{id}/hold", "Hold a flow run that is in the backlog."))
    .input(z.strictObject({ id }))
    .mutation(async ({ ctx: { app, actor }, input }) => flowRunView(app, await hold(app, input.id, actor))),

  edit: memberProcedure
    .meta(
      rest(
        "PATCH",
        "/flow-runs/{id}",
        "Change a flow run's title, or in the backlog also `args` and `after`.",
      ),
    )
    .input(
      z
        .strictObject({
          id,
          title: title.nullish(),
          args: z.record(z.string(), z.unknown()).optional(),
          after: after.optional(),
        })
        .refine(
          ({ id, ...edit }) => Object.keys(edit).length > 0,
          "Give at least one of title, args and after",
        ),
    )
    .mutation(async ({ ctx: { app, actor }, input: { id, ...edit } }) =>
      flowRunView(app, await editFlowRun(app, id, edit, actor)),
    ),

  move: memberProcedure
    .meta(
      rest(
        "POST",
        "/flow-runs/{id}/move",
        "Put a flow run `before` another in the backlog, or with null last.",
      ),
    )
    .input(z.strictObject({ id, before: id.nullable() }))
    .mutation(async ({ ctx: { app, actor }, input }) =>
      flowRunView(app, await move(app, input.id, input.before, actor)),
    ),

  startAll: memberProcedure
    .meta(rest("POST", "/backlog/start", "Release every held flow run, now or `at` a time."))
    .input(
      z.strictObject({
        project: project.describe("A project's id or name. Default: all.").optional(),
        at: at.optional(),
      }),
    )
    .mutation(async ({ ctx: { app, actor }, input: { project, at } }) => {
      const projectId = project === undefined ? undefined : (await findProject(app, project)).id;
      return { ids: await releaseAll(app, { projectId, at }, actor) };
    }),
});
