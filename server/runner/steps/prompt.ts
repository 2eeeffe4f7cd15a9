import { z } from "zod";
import type { Checked } from "../../agents/agent-task.ts";
import { permissionsHere } from "../../agents/run-agent.ts";
import type { RunOutcome } from "../../engine/events.ts";
import type { Json } from "../../flows/json.ts";
import type { StepOf } from "../../flows/step-kinds.ts";
import { renderText } from "../../flows/templates.ts";
import { limits } from "../../limits.ts";
import { ABOUT_QUOTES } from "../../text/quoting.ts";
import { withoutMiddle } from "../../text/shorten.ts";
import { answersSection, askAgent, HOW_TO_REPORT, parseReport } from "../ask-agent.ts";
import { checkResult } from "../check-result.ts";
import type { Ending, RunContext } from "../run-context.ts";
import { attachedAtStart, foldersOf, screenshotsIn } from "../step-attachments.ts";
import { whatYouMayDo } from "./what-you-may-do.ts";

const TEXT_LENGTH = 16_000;

const reportSchema = z.object({
  result: z.unknown().optional().describe("The step's result, when the work is done"),
  question: z.string().trim().min(1).max(TEXT_LENGTH).optional().describe("A question for a person"),
  options: z.array(z.string().min(1).max(500)).max(20).optional().describe("Answers to suggest"),
  screenshots: z
    .array(z.string())
    .max(limits.attachments)
    .optional()
    .describe("With a result: paths of images to show the reviewer"),
  failed: z.string().trim().min(1).optional().describe("Why the work cannot be done"),
});

export async function promptStep(context: RunContext, step: StepOf<"prompt">): Promise<Ending> {
  const { flowRun, scope } = context;
  const agent = renderText(step.agent ?? flowRun.flow.agent ?? "", scope).trim() || undefined;
  const shape =
    step.output === undefined ? "" : ` The result must meet this JSON Schema: ${JSON.stringify(step.output)}`;
  const instructions = [
    HOW_TO_REPORT,
    `- {"result": …} when the work is done.${shape}`,
    `- {"question": "…", "options": ["…"]} when you cannot go on without a person. Options are optional suggestions.`,
    `- {"failed": "why"} when the work cannot be done.`,
    `To show a reviewer a visible change, add "screenshots": ["PATH"] beside "result". Save them in ${foldersOf(context).screenshots}, which is never committed.`,
  ];
  const task = renderText(step.prompt, scope).trimEnd();
  const answers = answersSection(flowRun.state.run?.exchanges);
  const attached = await attachedAtStart(context);
  const inWorktree = (await context.workspace()).kind === "worktree";
  const rules =
    whatYouMayDo[await permissionsHere(context.core, { permissions: step.permissions, inWorktree })];
  const parts = [
    task,
    ...attached.words,
    "## What you may do",
    /^> /m.test(task) || answers.length + attached.words.length > 0 ? `${rules} ${ABOUT_QUOTES}` : rules,
    "## Your report",
    instructions.join("\n"),
    ...answers,
  ];
  return askAgent(context, {
    agent,
    by: agent ?? "agent",
    prompt: parts.join("\n\n"),
    images: attached.images,
    reportSchema: toolSchema(step),
    checkReport: (raw) => checkReport(context, step, raw),
    permissions: step.permissions,
    context: step.context,
    ...modelOf(context, step, agent),
    sessionRules: step.session_rules ?? [],
  });
}

/** The flow's own model and options are not for a step that names another agent. */
function modelOf(
  { flowRun: { flow }, scope }: RunContext,
  step: StepOf<"prompt">,
  agent: string | undefined,
) {
  const ofFlow = !flow.agent || flow.agent.toLowerCase() === agent?.toLowerCase() ? flow : undefined;
  const own = Object.entries(step.options ?? {})
    .map(([id, value]) => [id, typeof value === "string" ? renderText(value, scope).trim() : value] as const)
    .filter(([, value]) => value !== "");
  const model = renderText(step.model ?? "", scope).trim() || ofFlow?.model;
  return { model, options: { ...ofFlow?.options, ...Object.fromEntries(own) } };
}

/** A model that is not told a field's type tends to send JSON as a string. References would not resolve in here. */
function toolSchema({ output }: StepOf<"prompt">): Json {
  const schema = z.toJSONSchema(reportSchema) as { properties: Record<string, Json> };
  if (output && typeof output === "object" && !JSON.stringify(output).includes('"$ref"'))
    schema.properties.result = output;
  return schema;
}

async function checkReport(
  context: RunContext,
  step: StepOf<"prompt">,
  raw: unknown,
): Promise<Checked<RunOutcome>> {
  const parsed = parseReport(reportSchema, raw);
  if ("problem" in parsed) return parsed;
  const { question, options, failed, screenshots } = parsed.report;
  const given = [parsed.report.result, question, failed].filter((field) => field !== undefined).length;
  const { result } = raw as { result?: Json };
  if (given > 1 || (given === 0 && result === undefined)) {
    return { problem: `a report has exactly one of "result", "question" and "failed"` };
  }
  if (question)
    return {
      report: { outcome: "question", question, options: options?.length ? [...new Set(options)] : undefined },
    };
  if (failed) return { report: { outcome: "failed", error: withoutMiddle(failed, TEXT_LENGTH) } };
  const problem = await checkResult(context, step, result ?? null);
  if (problem) return { problem };
  const attached = screenshots?.length ? await screenshotsIn(context, screenshots) : { report: undefined };
  if ("problem" in attached) return attached;
  return { report: { outcome: "result", result: result ?? null, attachments: attached.report } };
}
