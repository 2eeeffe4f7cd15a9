import { z } from "zod";
import { readAudit } from "../../auth/audit.ts";
import { adminProcedure, router } from "../trpc.ts";

export const auditRouter = router({
  list: adminProcedure
    .meta({ openapi: { method: "GET", path: "/audit", tags: ["Team"], summary: "Read the audit log" } })
    .input(z.object({ limit: z.int().min(1).max(1000).default(50), cursor: z.int32().min(1).nullish() }))
    .query(({ ctx, input }) => readAudit(ctx.app, input)),
});
