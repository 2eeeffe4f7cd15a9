import type { CallToolResult, McpServer } from "@modelcontextprotocol/server";
import { z } from "zod";
import { flowRunUrl } from "../../auth/address.ts";
import { requireRole } from "../../auth/roles.ts";
import { requestSave } from "../../flow-runs/request-save.ts";
import { startFlowRun } from "../../flow-runs/start-flow-run.ts";
import { flowRunView } from "../../flow-runs/views.ts";
import { runnableFlows } from "../../projects/flow-files.ts";
import type { FlowRun } from "../../store/flow-run.ts";
import { requireVisible } from "../../store/visibility.ts";
import { failureOf } from "../failure.ts";
import { id, project } from "../fields.ts";
import type { Context } from "../trpc.ts";
import { withinLimit } from "./limit-approvals.ts";

const FLOW_FILE = `The whole YAML file. It has "description", optional "args" (NAME: {type, required, default}) and "steps", a map by id whose first entry starts. A step is one of {prompt: TEMPLATE} for an agent, {run: COMMAND}, {ask: TEMPLATE, options: [...]} for a person, {set: MAP} and {flow: NAME, with: MAP}, and may have "next", "on_fail" and "max_runs". Templates are Liquid, and read args.NAME and steps.ID.result. "run" is never templated: pass values in "env".`;

/** None of these acts on a wait, and those that change anything only open an approval. */
export function addTools(server: McpServer, ctx: Context): void {
  const { app } = ctx;
  const actor = { ...ctx.actor, via: "mcp" };
  const asker = `An outside agent with ${ctx.user.name}'s ${ctx.token ? `token “${ctx.token.name}”` : "sign-in"}`;

  async function view(flowRun: FlowRun) {
    return { ...(await flowRunView(app, flowRun)), url: flowRunUrl(app, flowRun.id) };
  }

  async function reply(work: () => Promise<Record<string, unknown>>): Promise<CallToolResult> {
    try {
      const value = await work();
      return { content: [{ type: "text", text: JSON.stringify(value) }], structuredContent: value };
    } catch (error) {
      const { code, message } = failureOf(error);
      if (code === "internal") app.logger.error({ err: error }, "An MCP tool failed");
      return { content: [{ type: "text", text: JSON.stringify({ error: code, message }) }], isError: true };
    }
  }

  const askApproval = (request: (storedKey: string) => Promise<FlowRun>) =>
    reply(async () => {
      requireRole(ctx.user, "member");
      return view(await withinLimit(ctx, request));
    });

  server.registerTool(
    "list_flows",
    {
      description: "List the flows that can be started, each with when to use it and its arguments.",
      inputSchema: z.strictObject({ project: project.optional() }),
      annotations: { readOnlyHint: true },
    },
    (input) => reply(() => runnableFlows(app, input.project)),
  );

  server.registerTool(
    "start_flow",
    {
      description:
        "Ask to start a flow. Nothing runs until a person allows it on the board, so tell your user the `url`. Returns the flow run; follow it with get_flow_run.",
      inputSchema: z.strictObject({
        flow: z.string().describe("The flow's name, from list_flows."),
        args: z
          .record(z.string(), z.unknown())
          .optional()
          .describe("Values of the types that the flow declares. Nothing is converted."),
        project: project.optional(),
      }),
      annotations: { destructiveHint: false },
    },
    (input) => askApproval((storedKey) => startFlowRun(app, { ...input, asker, storedKey }, actor)),
  );

  server.registerTool(
    "save_flow",
    {
      description:
        "Ask to save a flow file. A file with errors is refused, with the line of each. Otherwise an admin sees it, and what it would overwrite, and allows or denies it. Returns a flow run that is `done` once the file is written.",
      inputSchema: z.strictObject({
        name: z.string().describe("1 to 64 of a-z, 0-9, _ and -."),
        source: z.string().describe(FLOW_FILE),
        scope: z
          .enum(["project", "global"])
          .default("project")
          .describe("A global flow is for all projects."),
        project: project.optional(),
      }),
      annotations: { destructiveHint: false },
    },
    (input) => askApproval((storedKey) => requestSave(app, { ...input, asker, storedKey }, actor)),
  );

  server.registerTool(
    "get_flow_run",
    {
      description:
        "Read a flow run: its `status` (running, waiting, done, failed or stopped), its steps' results, and in `needs_you` what it waits for. Only a person can settle that. A request that was denied is `stopped`.",
      inputSchema: z.strictObject({ id: id.describe("The flow run's id.") }),
      annotations: { readOnlyHint: true },
    },
    (input) =>
      reply(async () => {
        await requireVisible(app, ctx.user.id, input.id);
        return view(await app.flowRuns.read(input.id));
      }),
  );
}
