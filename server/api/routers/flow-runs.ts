import { z } from "zod";
import { findAttachments } from "../../attachments/attachments.ts";
import { statuses } from "../../engine/state.ts";
import { readHistoryPage, withShortResult } from "../../flow-runs/history.ts";
import { listFlowRuns } from "../../flow-runs/list-flow-runs.ts";
import { readLog, readPlan } from "../../flow-runs/read-log.ts";
import { startFlowRun } from "../../flow-runs/start-flow-run.ts";
import { flowRunView, overview } from "../../flow-runs/views.ts";
import { findProject } from "../../projects/projects.ts";
import {
  after,
  anyProject,
  attachmentIds,
  cursor,
  filterFields,
  id,
  limit,
  project,
  title,
} from "../fields.ts";
import { memberProcedure, rest, router, viewerProcedure } from "../trpc.ts";

export const flowRunsRouter = router({
  start: memberProcedure
    .meta(rest("POST", "/flow-runs", "Start a flow."))
    .input(
      z.strictObject({
        flow: z.string(),
        args: z.record(z.string(), z.unknown()).optional(),
        project: project.optional(),
        title: title.describe("Default: the first line of its main argument.").optional(),
        hold: z.boolean().describe("Keep it in the backlog until it is started.").optional(),
        after: after.optional(),
        attachments: attachmentIds,
        base: z
          .string()
          .trim()
          .min(1)
          .max(1024)
          .regex(/^[^\0]*$/)
          .describe("The branch, tag or commit to start from. Default: the checkout's branch.")
          .optional(),
      }),
    )
    .mutation(async ({ ctx: { app, actor, headers }, input }) => {
      const key = headers.get("idempotency-key") || undefined;
      const attachments = await findAttachments(app, input.attachments);
      return flowRunView(app, await startFlowRun(app, { ...input, key, attachments }, actor));
    }),

  list: viewerProcedure
    .meta(rest("GET", "/flow-runs", "List flow runs, the newest first."))
    .input(
      z.object({
        ...filterFields,
        project: anyProject,
        status: z.enum(statuses).optional(),
        parent: id.optional(),
        limit: limit(50),
        cursor: cursor.optional(),
      }),
    )
    .query(async ({ ctx: { app, user }, input: { project, ...input } }) =>
      listFlowRuns(app, {
        ...input,
        viewer: user.id,
        project: typeof project === "string" ? (await findProject(app, project)).id : project,
      }),
    ),

  get: viewerProcedure
    .meta(rest("GET", "/flow-runs/{id}", "Read a flow run, with its steps' results."))
    .input(z.object({ id }))
    .query(async ({ ctx: { app }, input }) => flowRunView(app, await app.flowRuns.read(input.id))),

  history: viewerProcedure
    .meta(rest("GET", "/flow-runs/{id}/history", "Read a flow run's history, the oldest first."))
    .input(z.object({ id, limit: limit(500), cursor: cursor.optional() }))
    .query(({ ctx, input: { cursor, ...input } }) => readHistoryPage(ctx.app, { ...input, after: cursor })),

  log: viewerProcedure
    .meta(
      rest(
        "GET",
        "/flow-runs/{id}/runs/{run_id}/log",
        "Read a run's log in chunks, by default the last ones.",
      ),
    )
    .input(
      z.object({
        id,
        run_id: id,
        after: id.optional(),
        before: id.optional(),
        limit: limit(50, 200),
      }),
    )
    .query(async ({ ctx, input: { id, run_id, ...range } }) => ({
      items: await readLog(ctx.app, { flowRunId: id, runId: run_id, ...range }),
    })),

  /** What the flow run's page needs, except the results, which may be large. */
  overview: viewerProcedure.input(z.object({ id })).query(({ ctx, input }) => overview(ctx.app, input.id)),

  source: viewerProcedure
    .input(z.object({ id }))
    .query(async ({ ctx: { app }, input }) =>
      app.flowRuns.copies.source((await app.flowRuns.head(input.id)).flowHash),
    ),

  /** History for the page: the newest first, with long results cut. */
  timeline: viewerProcedure
    .input(z.object({ id, limit: limit(200), cursor: cursor.nullish() }))
    .query(({ ctx, input: { cursor, ...input } }) =>
      readHistoryPage(ctx.app, { ...input, before: cursor ?? undefined, newestFirst: true }, withShortResult),
    ),

  plan: viewerProcedure
    .input(z.object({ id, run_id: id }))
    .query(({ ctx, input }) => readPlan(ctx.app, input.id, input.run_id)),
});
