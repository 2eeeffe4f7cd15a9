import { agentStatus } from "../../agents/agent-status.ts";
import { chooseAgents } from "../../agents/choose-agents.ts";
import { createDemo } from "../../demo/create-demo.ts";
import { startNight } from "../../demo/start-night.ts";
import { startFlowRun } from "../../flow-runs/start-flow-run.ts";
import { sandboxStatus } from "../../processes/sandbox.ts";
import { adminProcedure, router, viewerProcedure } from "../trpc.ts";

/** What a new install still lacks, and the one step that fixes each. */
export const setupRouter = router({
  agents: viewerProcedure.query(({ ctx }) => ({
    items: agentStatus(ctx.app)
      .filter(({ kind }) => kind !== "model" && kind !== "demo")
      .map(({ grants: _forAdmins, ...agent }) => agent),
  })),

  sandbox: viewerProcedure.query(({ ctx }) => sandboxStatus(ctx.app)),

  /** For admins, since it adds a project. */
  startDemo: adminProcedure.mutation(async ({ ctx: { app, actor } }) => {
    const project = await createDemo(app);
    const { id } = await startFlowRun(app, { flow: "demo", project: project.name }, actor);
    return { id };
  }),

  startNight: adminProcedure.mutation(async ({ ctx }) => ({ ids: await startNight(ctx.app, ctx.actor) })),

  turnSandboxOff: adminProcedure.mutation(({ ctx }) => chooseAgents(ctx.app, ctx.user, { sandbox: "off" })),
});
