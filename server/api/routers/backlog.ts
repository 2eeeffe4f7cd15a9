import { z } from "zod";
import { Refusal } from "../../errors.ts";
import { addTickets } from "../../flow-runs/backlog/add-tickets.ts";
import { editFlowRun, hold, move, release, releaseAll } from "../../flow-runs/backlog/change-backlog.ts";
import { importIssues } from "../../flow-runs/backlog/import-issues.ts";
import { parseList } from "../../flow-runs/backlog/parse-list.ts";
import { readBacklog } from "../../flow-runs/list-flow-runs.ts";
import { flowRunView, summaries } from "../../flow-runs/views.ts";
import { findProject } from "../../projects/projects.ts";
import { after, anyProject, id, limit, project, title } from "../fields.ts";
import { onlyProject } from "../only-project.ts";
import { memberProcedure, rest, router, viewerProcedure } from "../trpc.ts";

const at = z.iso
  .datetime({ offset: true, error: "must be a time with its zone, such as 2030-01-31T22:00:00Z" })
  .transform((text) => Date.parse(text))
  .describe("When to start. Default: now.");

const target = z.strictObject({
  project: project.optional(),
  flow: z.string().default("ticket").describe("Each ticket becomes this flow's main argument."),
  args: z.record(z.string(), z.unknown()).describe("The flow's other arguments.").optional(),
  hold: z.boolean().default(true),
});

export const backlogRouter = router({
  list: viewerProcedure
    .meta(rest("GET", "/backlog", "List the backlog in its order, after the flow runs that are queued."))
    .input(z.object({ project: anyProject, limit: limit(1000) }))
    .query(async ({ ctx: { app }, input }) => {
      const project = await onlyProject(app, input.project);
      const { items, next } = await readBacklog(app, { ...input, project: project?.id });
      return { items, more: next !== null };
    }),

  add: memberProcedure
    .meta(rest("POST", "/backlog", "Add a held flow run for each ticket of a list."))
    .input(
      target.extend({
        text: z.string().describe("One ticket on each line. An indented line belongs to the one above."),
        in_order: z.boolean().describe("Put each ticket after the one above it.").optional(),
      }),
    )
    .mutation(async ({ ctx: { app, actor }, input: { text, in_order, ...input } }) => {
      const tickets = parseList(text).map((task, index) => ({
        task,
        after: in_order && index ? [index] : [],
      }));
      if (tickets.length === 0)
        throw new Refusal("invalid", "The list is empty. Put one ticket on each line.");
      const project = await findProject(app, input.project);
      return { items: await summaries(app, await addTickets(app, { ...input, project }, tickets, actor)) };
    }),

  import: memberProcedure
    .meta(rest("POST", "/backlog/import", "Add a held flow run for each open issue with a label."))
    .input(target.extend({ label: z.string().trim().min(1).max(100) }))
    .mutation(async ({ ctx: { app, actor, signal }, input }) => {
      const project = await findProject(app, input.project);
      const { added, skipped } = await importIssues(app, { ...input, project, signal }, actor);
      return { items: await summaries(app, added), skipped };
    }),

  start: memberProcedure
    .meta(rest("POST", "/flow-runs/{id}/start", "Start a held flow run, now or `at` a time."))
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
        "Move a flow run `before` another in the backlog. Null moves it to the end.",
      ),
    )
    .input(z.strictObject({ id, before: id.nullable() }))
    .mutation(async ({ ctx: { app, actor }, input }) =>
      flowRunView(app, await move(app, input.id, input.before, actor)),
    ),

  startAll: memberProcedure
    .meta(rest("POST", "/backlog/start", "Start all held flow runs, now or `at` a time."))
    .input(z.strictObject({ project: anyProject, at: at.optional() }))
    .mutation(async ({ ctx: { app, actor }, input: { project, at } }) => {
      const projectId = (await onlyProject(app, project))?.id;
      return { ids: await releaseAll(app, { projectId, at }, actor) };
    }),
});
