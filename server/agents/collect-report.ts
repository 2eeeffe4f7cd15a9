import { messageOf } from "../errors.ts";
import { parseExactJson } from "../text/exact-json.ts";
import { ABOUT_QUOTES, quoteLines } from "../text/quoting.ts";
import { shorten } from "../text/shorten.ts";
import type { AgentOutcome, AgentTask, Checked, Delivery } from "./agent-task.ts";
import type { Conversation, Turn } from "./conversation.ts";
import { lastJsonBlock } from "./json-block.ts";
import type { Agent } from "./list-agents.ts";
import { QUOTE_LENGTH, type Setback, setbackInMessage, setbackOfError } from "./setback.ts";

const MAX_REPAIRS = 3;
const MAX_DENIALS = 10;

const resumedNote =
  "This run was cut off before it ended. Part of the work may be done: look before you repeat anything.";

const forgottenNote =
  "Your turn on the above was interrupted. Part of the work may be done: look before you repeat anything.";

/** Prompts until there is a valid report: with one nudge if there is none, and repairs if it is wrong. */
export async function collectReport<Report>(
  conversation: Conversation,
  agent: Agent,
  task: AgentTask<Report>,
): Promise<AgentOutcome<Report>> {
  let delivery: Delivery | undefined;
  /** What people have to tell the agent. */
  async function takeMessages(newConversation = false): Promise<string[]> {
    delivery = await task.messages?.take({ newConversation });
    return [...(task.inbox?.splice(0) ?? []), ...(delivery ? [delivery.text] : [])];
  }
  const opening = [task.prompt, ...(task.resumed ? [resumedNote] : [])];
  let prompt = [...opening, ...(await takeMessages(!conversation.remembers))].join("\n\n");
  const goOn = `Go on with the work, and then report. ${conversation.howToReport}`;
  let images = conversation.remembers ? [] : (task.images ?? []);
  let nudged = false;
  let repairs = 0;
  let denials = 0;
  const failed = (error: string): AgentOutcome<Report> => ({ type: "failed", error, repairs });

  for (;;) {
    task.log({ type: "prompt", text: prompt });
    let turn: Turn;
    try {
      images = [...images, ...(delivery?.images ?? [])];
      turn = maskTurn(await conversation.say(prompt, delivery, images), task);
    } catch (error) {
      return outcomeOfError(error, agent, task, repairs);
    }
    // A report that was made without these messages does not count.
    const messages = await takeMessages();
    const again = turn.forgotten ? [prompt, forgottenNote] : [];
    if (!turn.forgotten) images = [];
    if (messages.length > 0) {
      prompt = [...again, ...messages, goOn].join("\n\n");
      continue;
    }
    const checked = await checkTurn(turn, task);
    if (checked && "report" in checked) return { type: "report", report: checked.report, repairs };

    const setback = turn.submitted === undefined ? setbackInMessage(turn.message) : undefined;
    if (setback) return outcomeOfSetback(setback, agent, repairs);
    if (checked) {
      if (repairs === MAX_REPAIRS) {
        return failed(`The report was still invalid after ${MAX_REPAIRS} repairs: ${checked.problem}`);
      }
      repairs++;
      prompt = `Your report was not accepted:\n\n${quoteLines(checked.problem)}\n\n${ABOUT_QUOTES} Correct that problem and report again. ${conversation.howToReport}`;
    } else if (turn.interrupted) {
      // The message was withdrawn at the last moment.
      prompt = [...again, goOn].join("\n\n");
    } else if (turn.endedAtDenial && denials++ < MAX_DENIALS) {
      prompt = `That request was denied. Do not repeat it; go on without it, and then report. ${conversation.howToReport}`;
    } else if (nudged) {
      const said = turn.message.trim() && ` Its last message: ${shorten(turn.message.trim(), QUOTE_LENGTH)}`;
      return failed(`The agent ended its turn without a report, even after a reminder.${said}`);
    } else {
      nudged = true;
      prompt = `Your turn ended without a report. Give the one that your instructions describe. ${conversation.howToReport}`;
    }
  }
}

function maskTurn({ message, submitted, ...turn }: Turn, { mask }: AgentTask<unknown>): Turn {
  const masked = submitted instanceof Error ? new Error(mask.text(submitted.message)) : mask.data(submitted);
  return { ...turn, message: mask.text(message), submitted: masked };
}

async function checkTurn<Report>(turn: Turn, task: AgentTask<Report>): Promise<Checked<Report> | undefined> {
  if (turn.submitted instanceof Error) return { problem: turn.submitted.message };
  if (turn.submitted !== undefined) return task.checkReport(turn.submitted);
  const block = lastJsonBlock(turn.message);
  if (block === undefined) return undefined;
  let raw: unknown;
  try {
    raw = parseExactJson(block);
  } catch (error) {
    return { problem: `The json block is not valid JSON: ${messageOf(error)}` };
  }
  return task.checkReport(raw);
}

export function outcomeOfError(error: unknown, agent: Agent, { mask }: AgentTask<unknown>, repairs: number) {
  // Masked before it is shortened, or the start of a secret could be left.
  const { code, data } = Object(error);
  const masked = Object.assign(new Error(mask.text(messageOf(error))), { code, data: mask.data(data) });
  return outcomeOfSetback(setbackOfError(masked), agent, repairs);
}

function outcomeOfSetback(setback: Setback, agent: Agent, repairs: number): AgentOutcome<never> {
  switch (setback.type) {
    case "limit":
      return { type: "limited", reason: setback.text, until: setback.until };
    case "sign_in": {
      const advice =
        agent.kind === "model"
          ? `Check \`models.${agent.name}.api_key\` in config.yaml.`
          : (agent.known?.signIn ?? `Run \`needs-you agent login ${agent.name}\` on the server, then retry.`);
      return {
        type: "failed",
        error: `${agent.label} is not signed in (${setback.text}). ${advice}`,
        repairs,
      };
    }
    case "other":
      return { type: "failed", error: setback.text, repairs };
  }
}
