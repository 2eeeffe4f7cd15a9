import { z } from "zod";
import { adminProcedure, router } from "../trpc.ts";

const DRIVE_MS = 25_000;

export const workerRouter = router({
  drive: adminProcedure
    .meta({
      openapi: {
        method: "POST",
        path: "/worker",
        summary: "Drive queued runs, and those that follow, for up to 25 s.",
      },
    })
    .input(z.object({}))
    .mutation(async ({ ctx }) => ({ started: await ctx.app.runner.drive(DRIVE_MS) })),
});
