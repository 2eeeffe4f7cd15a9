import { z } from "zod";
import { recordAudit } from "../../auth/audit.ts";
import { workerConcurrency, workerLabels } from "../../runner/workers/worker-fields.ts";
import { changeWorker, forgetWorker, listWorkers, requireLabels } from "../../runner/workers/workers.ts";
import { id } from "../fields.ts";
import { adminProcedure, rest, router, viewerProcedure } from "../trpc.ts";

const DRIVE_MS = 25_000;

export const workersRouter = router({
  drive: adminProcedure
    .meta(rest("POST", "/worker", "Start queued runs for up to 25 seconds. Returns how many `started`."))
    .input(z.object({}))
    .mutation(async ({ ctx }) => ({ started: await ctx.app.runner.drive(DRIVE_MS) })),

  list: viewerProcedure
    .meta(rest("GET", "/workers", "List the workers."))
    .query(({ ctx }) => listWorkers(ctx.app)),

  change: adminProcedure
    .meta(rest("PATCH", "/workers/{id}", "Label, limit or drain a worker."))
    .input(
      z.strictObject({
        id,
        labels: workerLabels.optional(),
        concurrency: workerConcurrency.nullable().optional(),
        draining: z.boolean().optional(),
      }),
    )
    .mutation(async ({ ctx, input: { id, ...change } }) => {
      const worker = await changeWorker(ctx.app, id, change);
      await recordAudit(ctx.app, ctx.user, "worker_changed", JSON.stringify({ worker, ...change }));
      return listWorkers(ctx.app);
    }),

  forget: adminProcedure
    .meta(rest("DELETE", "/workers/{id}", "Forget a worker that has gone."))
    .input(z.strictObject({ id }))
    .mutation(async ({ ctx, input }) => {
      await recordAudit(ctx.app, ctx.user, "worker_forgotten", await forgetWorker(ctx.app, input.id));
      return listWorkers(ctx.app);
    }),

  requireLabels: adminProcedure
    .meta(
      rest(
        "PUT",
        "/projects/{id}/worker-labels",
        "Set the labels that a worker needs to take a project's flow runs.",
      ),
    )
    .input(z.strictObject({ id, labels: workerLabels }))
    .mutation(async ({ ctx, input: { id, labels } }) => {
      const project = await requireLabels(ctx.app, id, labels);
      await recordAudit(ctx.app, ctx.user, "worker_labels_required", JSON.stringify({ project, labels }));
      return listWorkers(ctx.app);
    }),
});
