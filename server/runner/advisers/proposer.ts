import { z } from "zod";
import type { Checked } from "../../agents/agent-task.ts";
import { actionSchemas } from "../../engine/action-schemas.ts";
import { type Action, type ActionName, actions as definitions } from "../../engine/actions.ts";
import { checkAction } from "../../engine/check-action.ts";
import type { RunOutcome } from "../../engine/events.ts";
import type { Wait } from "../../engine/state.ts";
import { messageOf } from "../../errors.ts";
import { pastAnswers } from "../../flow-runs/past-answers.ts";
import type { Flow } from "../../flows/flow.ts";
import { quoteInline, quoteLines } from "../../text/quoting.ts";
import { withoutMiddle } from "../../text/shorten.ts";
import { adviserOf, askAgent, HOW_TO_REPORT, parseReport } from "../ask-agent.ts";
import type { Ending, RunContext } from "../run-context.ts";
import { describeChanges } from "./describe-changes.ts";
import { ADVISER_RULES, storyOf } from "./story.ts";

const WAIT_LENGTH = 16_000;

export async function propose(context: RunContext): Promise<Ending> {
  const { core, flowRun } = context;
  const { wait } = flowRun.state;
  if (!wait) throw new Error("The Proposer has no wait");
  const actions = wait.actions.filter((action) => action !== "propose");
  const past = actions.includes("answer") ? await pastAnswers(core.db.prisma, flowRun, wait.question) : [];
  const parts = [
    "You are the Proposer. A flow run waits for a person, who may be on a phone. Suggest the one action that they should take; they decide.",
    ADVISER_RULES,
    ...(await storyOf(context, shownText(wait))),
    ...(await describeChanges(context)),
    "## The wait",
    describeWait(wait),
    ...(past.length > 0
      ? [
          "## What people said to this question before",
          past.map(({ by, answer }) => `- ${by}: ${quoteInline(withoutMiddle(answer, 1500))}`).join("\n"),
        ]
      : []),
    "## The actions that you may name",
    actions.map((action) => `- ${action}: ${definitions[action].summary} ${fieldsOf(action)}`).join("\n"),
    "## Your report",
    `${HOW_TO_REPORT} It is {"action": "…", "proposal": "why, for the person, in a sentence or two"}, with that action's fields beside those two.`,
  ];
  const head = z.object({ action: z.enum(actions), proposal: z.string().trim().min(1).max(4000) });
  const fields = actions.map((action) => (actionSchemas[action] as z.ZodObject).partial().shape);
  return askAgent(context, {
    agent: adviserOf(context, "proposer"),
    by: "Proposer",
    prompt: parts.join("\n\n"),
    reportSchema: head.extend(Object.assign({}, ...fields)),
    checkReport: (raw) => checkReport(flowRun.flow, wait, head, raw),
  });
}

/** A failure's card holds the first line of the error, and then the rest of it. */
function shownText({ question, detail }: Wait): string {
  const output = detail?.type === "output" ? `\n${withoutMiddle(detail.text, WAIT_LENGTH)}` : "";
  return withoutMiddle(question, WAIT_LENGTH) + output;
}

function describeWait({ cause, step, question, options, strict, detail, proposal }: Wait): string {
  const shown =
    detail?.type === "permission"
      ? { ...detail.request, key: undefined }
      : detail?.type === "output"
        ? detail.text
        : detail;
  return [
    `Cause: ${cause}`,
    `Step: ${step}`,
    `Question:\n${quoteLines(question, WAIT_LENGTH)}\n`,
    options && `${strict ? "The only options" : "Suggested options"}: ${quoteInline(options)}`,
    shown && `Detail:\n${quoteLines(shown, WAIT_LENGTH)}\n`,
    proposal &&
      `The person has seen this suggestion and asks for another look:\n${quoteLines(proposal.text)}`,
  ]
    .filter(Boolean)
    .join("\n")
    .trimEnd();
}

function fieldsOf(action: ActionName): string {
  const fields = Object.entries<z.ZodType>(actionSchemas[action].shape).map(
    ([name, field]) => `"${name}"${field instanceof z.ZodOptional ? " (optional)" : ""}`,
  );
  return fields.length > 0 ? `Fields: ${fields.join(", ")}.` : "No fields.";
}

function checkReport(
  flow: Flow,
  wait: Wait,
  head: z.ZodType<{ action: ActionName; proposal: string }>,
  raw: unknown,
): Checked<RunOutcome> {
  const named = parseReport(head, raw);
  if ("problem" in named) return named;
  const fields = parseReport<object>(actionSchemas[named.report.action], raw);
  if ("problem" in fields)
    return { problem: `${named.report.action} lacks what it needs: ${fields.problem}` };
  const action = { ...fields.report, action: named.report.action } as Action;
  try {
    checkAction(flow, wait, action);
    return { report: { outcome: "proposal", text: named.report.proposal, action } };
  } catch (error) {
    return { problem: messageOf(error) };
  }
}
