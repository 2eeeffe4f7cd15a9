import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { z } from "zod";
import type { AgentUsage, Checked } from "../../agents/agent-task.ts";
import { defaultAgentName } from "../../agents/list-agents.ts";
import { runAgent } from "../../agents/run-agent.ts";
import { actionSchemas } from "../../engine/action-schemas.ts";
import { actionNames, actions as definitions, describeAction } from "../../engine/actions.ts";
import { Refusal } from "../../errors.ts";
import type { Json } from "../../flows/json.ts";
import { flowsOf } from "../../projects/flow-files.ts";
import { findProject, type Project } from "../../projects/projects.ts";
import { HOW_TO_REPORT, parseReport } from "../../runner/ask-agent.ts";
import { readSecrets } from "../../secrets/read-secrets.ts";
import type { DataFolder } from "../../settings/settings.ts";
import { findSpent, projectBudgets } from "../../spending/budgets.ts";
import type { Core } from "../../store/core.ts";
import type { FlowRunHead } from "../../store/flow-run.ts";
import { bookSpend, NO_FLOW_RUN, spendOf } from "../../store/ledger.ts";
import { ABOUT_QUOTES, quoteLines } from "../../text/quoting.ts";
import type { Request } from "./commands.ts";
import { argumentsText, inline } from "./quoting.ts";

export const INTERPRET_MS = 60_000;

/** The name under which Usage lists what the interpreter spends. No flow can have this name. */
const SPENDER = "(chat)";

const ONLY_COMMANDS = "Commands still work: type help.";

const reportSchema = z.object({
  action: z.enum(["none", "help", "list", "show", "take", "start", "message", ...actionNames]),
  text: z.string().trim().optional(),
  flow_run_id: z.int32().positive().optional(),
  flow: z.string().optional(),
  args: z.record(z.string(), z.unknown()).optional(),
});

export function interpreterName(setup: DataFolder): string | undefined {
  const settings = setup.settings();
  return settings.chat.interpreter ?? defaultAgentName(setup) ?? Object.keys(settings.models)[0];
}

function checkReport(raw: unknown): Checked<Request | undefined> {
  const parsed = parseReport(reportSchema.loose(), raw);
  if ("problem" in parsed) return parsed;
  const { action, flow_run_id: id, flow, args, text, ...fields } = parsed.report;
  if (action === "none") return { report: undefined };
  if (action === "help" || action === "list") return { report: { type: action } };
  if (action === "start")
    return flow ? { report: { type: action, flow, args } } : { problem: "start needs flow" };
  if (id === undefined) return { problem: `${action} needs flow_run_id` };
  if (action === "show" || action === "take") return { report: { type: action, id } };
  if (action === "message")
    return text ? { report: { type: action, id, text } } : { problem: "message needs text" };
  const needed = parseReport<object>(actionSchemas[action], fields);
  return "problem" in needed ? needed : { report: { type: "act", id, action: { ...needed.report, action } } };
}

function flowRunLine({ id, name, state: { status, step, args, wait } }: FlowRunHead): string {
  const waits = wait && {
    question: inline(wait.question, 300),
    options: wait.options?.slice(0, 20).map((option) => inline(option, 100)),
    actions: wait.actions,
    proposal: wait.proposal && inline(describeAction(wait.proposal.action), 200),
  };
  return quoteLines({
    flow_run_id: id,
    flow: name,
    args: argumentsText(args, 400),
    status,
    step,
    ...waits,
  });
}

async function promptFor(core: Core, project: Project, text: string, open: FlowRunHead[]): Promise<string> {
  const flows = await flowsOf(core, project);
  const actions = actionNames.map((name) => {
    const { summary, fields } = definitions[name];
    return `- ${name}: ${summary} Fields: ${["flow_run_id", ...Object.keys(fields)].join(", ")}.`;
  });
  return [
    "You are the chat interpreter of Needs You, which runs flows of coding agents. Someone wrote in their team's group chat. Name the one request that the message makes, if it makes one. You change nothing and need no file: the person is asked to confirm.",
    ABOUT_QUOTES,
    "## Open flow runs",
    open.map(flowRunLine).join("\n") || "None.",
    "## Flows that can be started",
    flows
      .slice(0, 50)
      .flatMap(({ name, flow }) =>
        flow ? quoteLines({ name, about: flow.description, args: flow.args }, 1500) : [],
      )
      .join("\n") || "None.",
    "## The actions that you may name",
    [
      "- none: The message is for other people, or you are not sure what it asks or of which flow run.",
      "- help: Say what the bot can do.",
      "- list: List the open flow runs.",
      "- show: Show one flow run. Fields: flow_run_id.",
      "- take: Do what the waiting proposal says. Fields: flow_run_id.",
      "- start: Start a flow. Fields: flow, args.",
      "- message: Pass the person's words on to a flow run's agent. It settles no wait. Fields: flow_run_id, text.",
      ...actions,
    ].join("\n"),
    "## The message",
    quoteLines(text),
    "## Your report",
    `${HOW_TO_REPORT} It is {"action": "…"}, with that action's fields beside it.`,
  ].join("\n\n");
}

type Reading = { agent: string; text: string; open: FlowRunHead[]; messageId: number; signal: AbortSignal };

/** Maps plain words to one request, which is then checked as a typed one is. The server's own project pays. */
export async function interpret(core: Core, { agent, text, open, messageId, signal }: Reading) {
  const fields = actionNames.map((name) => (actionSchemas[name] as z.ZodObject).partial().shape);
  const project = await findProject(core);
  const spent = await findSpent(core, projectBudgets(project));
  if (spent) throw new Refusal("unavailable", `${spent.question} ${ONLY_COMMANDS}`);
  const prompt = await promptFor(core, project, text, open);
  const { mask } = await readSecrets(core, project.id);
  const began = Date.now();
  let usage: AgentUsage = { usd: 0, tokens: 0 };
  const cwd = await mkdtemp(join(tmpdir(), "needs-you-chat-"));
  const outcome = await runAgent(core, {
    agent,
    prompt,
    reportSchema: z.toJSONSchema(reportSchema.extend(Object.assign({}, ...fields)), { io: "input" }) as Json,
    checkReport,
    flowRunId: NO_FLOW_RUN,
    runId: messageId,
    cwd,
    mask,
    demo: false,
    adviser: true,
    permissions: "read_only",
    context: "fresh",
    sessionRules: [],
    resumed: false,
    signal: AbortSignal.any([signal, AbortSignal.timeout(INTERPRET_MS)]),
    log() {},
    warn() {},
    onUsage(soFar) {
      usage = soFar;
    },
    askPermission: async () => false,
  }).finally(() => rm(cwd, { recursive: true, force: true }));
  const amounts = spendOf({ ...usage, ms: Date.now() - began });
  // A negative id cannot collide with a run's.
  await bookSpend(
    core,
    { id: NO_FLOW_RUN, projectId: project.id, name: SPENDER, ancestors: [] },
    -messageId,
    amounts,
  );
  await core.db.prisma.agentSession.deleteMany({ where: { flowRunId: NO_FLOW_RUN, ownRunId: messageId } });
  signal.throwIfAborted();
  if (outcome.type === "report") return outcome.report;
  const reason = outcome.type === "failed" ? outcome.error : outcome.reason;
  core.logger.warn({ agent, reason }, "The chat interpreter gave no answer");
  throw new Refusal("unavailable", `I could not read that just now. ${ONLY_COMMANDS}`);
}
