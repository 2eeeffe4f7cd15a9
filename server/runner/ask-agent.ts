import { z } from "zod";
import type { AgentTask, Checked } from "../agents/agent-task.ts";
import { runAgent } from "../agents/run-agent.ts";
import type { RunOutcome } from "../engine/events.ts";
import type { Exchange } from "../engine/state.ts";
import { sessionOwnerOf } from "../flow-runs/follow-ups.ts";
import { trialEnvironment } from "../flow-runs/trials.ts";
import type { Json } from "../flows/json.ts";
import { checkShape } from "../flows/yaml/shape.ts";
import { boundaryOf } from "../processes/boundary.ts";
import { explainFailure } from "../processes/explain-failure.ts";
import { followMask } from "../secrets/follow-mask.ts";
import { readSecrets } from "../secrets/read-secrets.ts";
import { quoteLines } from "../text/quoting.ts";
import { messagesFor } from "./deliver-messages.ts";
import { permitting } from "./permissions.ts";
import type { Ending, RunContext } from "./run-context.ts";
import { foldersOf } from "./step-attachments.ts";

export type Brief = Pick<AgentTask<RunOutcome>, "agent" | "prompt" | "checkReport"> &
  Partial<
    Pick<AgentTask<RunOutcome>, "permissions" | "context" | "sessionRules" | "model" | "options" | "images">
  > & {
    reportSchema: z.ZodType | Json;
    /** Who history says reported. */
    by: string;
  };

/** Runs an agent for a step, or as the Orchestrator or the Proposer, who can change nothing. */
export async function askAgent(context: RunContext, { by, reportSchema, ...brief }: Brief): Promise<Ending> {
  const { core, flowRun, runId, role, project, live } = context;
  const { resumes, continues } = (role !== "proposer" && flowRun.state.run) || {};
  const workspace = await context.workspace();
  const secrets = await readSecrets(core, project.id);
  const limits = await context.sandbox.limits(project, workspace.kind);
  const folders = role === "step" ? foldersOf(context) : undefined;
  if (folders) limits.push({ readOnly: [folders.given], write: [folders.screenshots] });
  const messages = role === "step" ? await messagesFor(context) : undefined;
  const outcome = await followMask(core, project.id, secrets.mask, (mask) =>
    runAgent(core, {
      permissions: "read_only",
      context: "fresh",
      sessionRules: [],
      ...brief,
      reportSchema:
        reportSchema instanceof z.ZodType
          ? (z.toJSONSchema(reportSchema, { io: "input" }) as Json)
          : reportSchema,
      flowRunId: sessionOwnerOf(flowRun),
      runId: continues ?? resumes ?? runId,
      followsUp: continues !== undefined,
      messages,
      resumed: resumes !== undefined,
      cwd: workspace.path,
      files: workspace.files,
      limits,
      projectDir: project.path,
      inWorktree: workspace.kind === "worktree",
      env: { ...(role === "step" && secrets.variables), ...trialEnvironment(flowRun) },
      mask,
      demo: project.demo,
      adviser: role !== "step",
      signal: live.signal,
      log: (entry) => context.log.write(entry),
      warn: context.warn,
      onUsage: context.onUsage,
      ...permitting(context),
    }),
  );
  await messages?.flush();
  function explained(report: RunOutcome): RunOutcome {
    // A question about a host that was refused is a request for it, which no answer in words could grant.
    const hosts =
      report.outcome === "question" && role === "step" ? context.sandbox.namedIn(report.question) : [];
    if (report.outcome === "question" && hosts.length > 0)
      return { outcome: "failed", error: report.question, hosts };
    if (report.outcome !== "failed") return report;
    return {
      ...report,
      error: report.error + explainFailure(boundaryOf(core, ...limits, workspace.files), report.error),
    };
  }
  switch (outcome.type) {
    case "report":
      return { ...explained(outcome.report), repairs: outcome.repairs, by };
    case "failed":
      return { ...explained({ outcome: "failed", error: outcome.error }), repairs: outcome.repairs };
    case "limited":
      return { outcome: "limited", reason: outcome.reason, until: outcome.until };
  }
}

/** The agent that advises: the one that the settings name for this role, or else the flow's. */
export function adviserOf(
  { core, project, flowRun }: RunContext,
  role: "orchestrator" | "proposer",
): string | undefined {
  return (project.demo ? undefined : core.settings()[role]) ?? flowRun.flow.agent;
}

/** Some models fill every field of a tool's input, with null for those that they do not mean. */
export function parseReport<Report>(schema: z.ZodType<Report>, raw: unknown): Checked<Report> {
  const isMap = typeof raw === "object" && raw !== null && !Array.isArray(raw);
  if (!isMap) return { problem: "a report must be a JSON object" };
  const given = Object.fromEntries(Object.entries(raw).filter(([, value]) => value !== null));
  const problems: string[] = [];
  const report = checkShape(schema, undefined, given, (_path, problem) => problems.push(problem));
  return report === undefined ? { problem: problems.join("; ") } : { report };
}

export const HOW_TO_REPORT =
  "End your turn with a report: call the `submit_result` tool with it or, if you have no such tool, put it in a fenced json block at the end of your last message.";

/** The last answer comes last of all and word for word: it is a person's instruction, and nothing follows it. */
export function answersSection(exchanges: Exchange[] = []): string[] {
  const last = exchanges.at(-1);
  if (!last) return [];
  const answerOf = ({ answer, note }: Exchange) => (note ? `${answer}\n\nRemark: ${note}` : answer);
  const earlier = exchanges
    .slice(0, -1)
    .map((each) => `Question:\n${quoteLines(each.question)}\n\nAnswer:\n${quoteLines(answerOf(each))}`);
  return [
    ...(earlier.length > 0 ? ["## Settled earlier", ...earlier] : []),
    "## Question",
    quoteLines(last.question),
    "## Answer",
    answerOf(last),
  ];
}
