import { z } from "zod";
import { recordAudit } from "../../auth/audit.ts";
import { Refusal } from "../../errors.ts";
import { updateSettings } from "../../settings/read-settings.ts";
import { settingsSchema } from "../../settings/settings.ts";
import { diagnose, roles, whyNot } from "../../upkeep/diagnose.ts";
import { adminProcedure, type Context, router } from "../trpc.ts";

const tags = ["Agents"];
const agent = z.string().min(1).max(200).nullish().describe("Null leaves the choice to the server.");

function diagnoseServer({ app: { dataDir, db } }: Context) {
  const found = db.dialect === "postgres" ? "PostgreSQL" : "SQLite";
  return diagnose(dataDir, { name: "Database", found, problem: null });
}

export const agentsRouter = router({
  get: adminProcedure
    .meta({
      openapi: {
        method: "GET",
        path: "/agents",
        tags,
        summary: "See which agents are ready, and what else the machine lacks",
      },
    })
    .input(z.object({}))
    .query(({ ctx }) => diagnoseServer(ctx)),

  change: adminProcedure
    .meta({
      openapi: { method: "PATCH", path: "/agents", tags, summary: "Choose the agents, and how they run" },
    })
    .input(
      z.strictObject({
        default_agent: agent,
        orchestrator: agent,
        proposer: agent,
        concurrency: settingsSchema.shape.concurrency.unwrap().optional(),
        sandbox: settingsSchema.shape.sandbox.unwrap().optional(),
      }),
    )
    .mutation(async ({ ctx, input }) => {
      const { app, user } = ctx;
      const settings = app.settings();
      const problems = roles.flatMap((role) => (input[role] && whyNot(settings, role, input[role])) || []);
      if (problems.length > 0) throw new Refusal("invalid", problems.join("\n"));
      for (const [key, value] of Object.entries(input)) {
        if (value === undefined) continue;
        updateSettings(app.dataDir, [key], value ?? undefined);
        await recordAudit(app, user, "settings_changed", `${key}: ${value ?? "not set"}`);
      }
      return diagnoseServer(ctx);
    }),
});
