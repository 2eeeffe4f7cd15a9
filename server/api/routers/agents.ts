import { z } from "zod";
import { chooseAgents } from "../../agents/choose-agents.ts";
import { removeAgent, saveAgent } from "../../agents/edit-agents.ts";
import { agentPackage } from "../../agents/registry/registry-agents.ts";
import { recordAudit } from "../../auth/audit.ts";
import { accessSchema } from "../../settings/access.ts";
import { settingsSchema } from "../../settings/settings.ts";
import { diagnose } from "../../upkeep/diagnose.ts";
import { adminProcedure, type Context, rest, router } from "../trpc.ts";

const agent = z.string().min(1).max(200).nullish().describe("Null leaves the choice to the server.");

function diagnoseServer({ app: { dataDir, db } }: Context) {
  const found = db.dialect === "postgres" ? "PostgreSQL" : "SQLite";
  return diagnose(dataDir, { name: "Database", found, problem: null });
}

export const agentsRouter = router({
  get: adminProcedure
    .meta(rest("GET", "/agents", "See which agents are ready, and what else is missing."))
    .input(z.object({}))
    .query(({ ctx }) => diagnoseServer(ctx)),

  install: adminProcedure
    .meta(
      rest(
        "POST",
        "/agents/{name}/install",
        "Install a built-in agent, or one from the registry. It can take minutes.",
      ),
    )
    .input(z.strictObject({ name: z.string().max(200) }))
    .mutation(async ({ ctx, input }) => {
      const chosen = agentPackage(input.name);
      const { installAgent } = await import("../../agents/install/install-agent.ts");
      const { npmPackage, version } = await installAgent(ctx.app, chosen);
      await recordAudit(ctx.app, ctx.user, "settings_changed", `installed ${npmPackage}@${version}`);
      return diagnoseServer(ctx);
    }),

  save: adminProcedure
    .meta(rest("PUT", "/agents/{name}", "Add your own ACP command, or change what an agent is granted."))
    .input(
      z.strictObject({
        name: z.string().max(200),
        command: z
          .union([z.string().max(4000), z.array(z.string().max(4000)).max(100)])
          .optional()
          .describe("Its words, or a line that is split into words. No shell runs it."),
        new: z.boolean().optional().describe("Refuses a name that is in use."),
        env: accessSchema.shape.env.unwrap().optional().describe("Variables of the server's to pass on."),
        hosts: accessSchema.shape.hosts.unwrap().optional().describe("Hosts that it may connect to."),
      }),
    )
    .mutation(async ({ ctx, input }) => {
      await saveAgent(ctx.app, ctx.user, input);
      return diagnoseServer(ctx);
    }),

  remove: adminProcedure
    .meta(rest("DELETE", "/agents/{name}", "Remove an agent, with its sign-in."))
    .input(z.strictObject({ name: z.string().max(200) }))
    .mutation(async ({ ctx, input }) => {
      await removeAgent(ctx.app, ctx.user, input.name);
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
