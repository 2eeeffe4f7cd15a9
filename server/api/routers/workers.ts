import { z } from "zod";
import { recordAudit } from "../../auth/audit.ts";
import { workerConcurrency, workerLabels } from "../../runner/workers/worker-fields.ts";
import { changeWorker, forgetWorker, listWorkers, requireLabels } from "../../runner/workers/workers.ts";
import { id } from "../fields.ts";
import { adminProcedure, router, viewerProcedure } from "../trpc.ts";

const tags = ["Workers"];

export const workersRouter = router({
  list: viewerProcedure
    .meta({ openapi: { method: "GET", path: "/workers", tags, summary: "List the workers" } })
    .query(({ ctx }) => listWorkers(ctx.app)),

  change: adminProcedure
    .meta({
      openapi: { method: "PATCH", path: "/workers/{id}", tags, summary: "Label, limit or drain a worker" },
    })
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
    .meta({
      openapi: { method: "DELETE", path: "/workers/{id}", tags, summary: "Forget a worker that has gone" },
    })
    .input(z.strictObject({ id }))
    .mutation(async ({ ctx, input }) => {
      await recordAudit(ctx.app, ctx.user, "worker_forgotten", await forgetWorker(ctx.app, input.id));
      return listWorkers(ctx.app);
    }),

  requireLabels: adminProcedure
    .meta({
      openapi: {
        method: "PUT",
        path: "/projects/{id}/worker-labels",
        tags,
        summary: "Set the labels that a worker needs to take a project's flow runs",
      },
    })
    .input(z.strictObject({ id, labels: workerLabels }))
    .mutation(async ({ ctx, input: { id, labels } }) => {
      const project = await requireLabels(ctx.app, id, labels);
      await recordAudit(ctx.app, ctx.user, "worker_labels_required", JSON.stringify({ project, labels }));
      return listWorkers(ctx.app);
    }),
});
