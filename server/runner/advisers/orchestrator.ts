import { z } from "zod";
import type { Checked } from "../../agents/agent-task.ts";
import type { RunOutcome } from "../../engine/events.ts";
import { adviserOf, answersSection, askAgent, HOW_TO_REPORT, parseReport } from "../ask-agent.ts";
import type { Ending, RunContext } from "../run-context.ts";
import { ADVISER_RULES, storyOf } from "./story.ts";

const reportSchema = z.object({
  next: z.string().trim().min(1).max(200).optional().describe("The id of the step to run next"),
  why: z.string().max(4000).optional().describe("Why that step"),
  stop: z.string().trim().min(1).max(4000).optional().describe("Why the flow run should stop"),
});

export async function orchestrate(context: RunContext): Promise<Ending> {
  const { state } = context.flowRun;
  const parts = [
    `You are the Orchestrator of a flow run. The step ${state.step} has ended, and the flow leaves it to you to pick the next one.`,
    ADVISER_RULES,
    ...(await storyOf(context)),
    "## Your report",
    [
      HOW_TO_REPORT,
      `- {"next": "STEP", "why": "…"} runs one of the steps listed above.`,
      `- {"stop": "why"} is how you propose a stop, when the work is done or cannot go on. A person reads your reason and decides.`,
    ].join("\n"),
    ...answersSection(state.run?.exchanges),
  ];
  return askAgent(context, {
    agent: adviserOf(context, "orchestrator"),
    by: "Orchestrator",
    prompt: parts.join("\n\n"),
    reportSchema,
    checkReport,
  });
}

/** A step that does not exist is no reason for a repair: the engine brings it to a person. */
function checkReport(raw: unknown): Checked<RunOutcome> {
  const parsed = parseReport(reportSchema, raw);
  if ("problem" in parsed) return parsed;
  const { next = null, stop = null, why = null } = parsed.report;
  if ((next === null) === (stop === null))
    return { problem: `a report has exactly one of "next" and "stop"` };
  return { report: { outcome: "decision", next, stop, why } };
}
