import { z } from "zod";
import { knownAgent } from "../../agents/known/known-agents.ts";
import { recordAudit } from "../../auth/audit.ts";
import { settingsSchema } from "../../settings/settings.ts";
import { chooseAgents } from "../../upkeep/choose-agents.ts";
import { diagnose } from "../../upkeep/diagnose.ts";
import { adminProcedure, type Context, rest, router } from "../trpc.ts";

const agent = z.string().min(1).max(200).nullish().describe("Null leaves the choice to the server.");

function diagnoseServer({ app: { dataDir, db } }: Context) {
  const found = db.dialect === "postgres" ? "PostgreSQL" : "SQLite";
  return diagnose(dataDir, { name: "Database", found, problem: null });
}

export const agentsRouter = router({
  get: adminProcedure
    .meta(rest("GET", "/agents", "See which agents are ready, and what else the machine lacks."))
    .input(z.object({}))
    .query(({ ctx }) => diagnoseServer(ctx)),

  install: adminProcedure
    .meta(
      rest("POST", "/agents/{name}/install", "Install the tested version of an agent. It can take minutes."),
    )
    .input(z.strictObject({ name: z.string().max(200) }))
    .mutation(async ({ ctx, input }) => {
      const known = knownAgent(input.name);
      const { installAgent } = await import("../../agents/install/install-agent.ts");
      await installAgent(ctx.app.dataDir, known);
      await recordAudit(
        ctx.app,
        ctx.user,
        "settings_changed",
        `installed ${known.npmPackage}@${known.version}`,
      );
      return diagnoseServer(ctx);
    }),

  change: adminProcedure
    .meta(rest("PATCH", "/agents", "Choose the agents, and how they run."))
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
      await chooseAgents(ctx.app, ctx.user, input);
      return diagnoseServer(ctx);
    }),
});
