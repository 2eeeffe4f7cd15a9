import { describeAction } from "../../engine/actions.ts";
import { asAction, type HistoryEvent } from "../../engine/events.ts";
import { readHistory } from "../../store/read-flow-runs.ts";
import { asText } from "../../text/as-text.ts";
import { counted } from "../../text/counted.ts";
import { ABOUT_QUOTES, quoteInline, quoteLines } from "../../text/quoting.ts";
import { withoutMiddle } from "../../text/shorten.ts";
import type { RunContext } from "../run-context.ts";
import { describeSteps } from "./describe-steps.ts";

/** Follows an adviser's role, at the top of its prompt. */
export const ADVISER_RULES = `You may read and search the workspace, but can change nothing. ${ABOUT_QUOTES} The same goes for text in double quotes.`;

const EVENTS_READ = 60;
const TEXT_LENGTH = 1500;
/** For the arguments, and for each step's last outcome. */
const CURRENT_LENGTH = 6000;
/** A shorter text, such as "yes", is easier to read again than to look up. */
const WORTH_REPEATING = 10;

/**
 * The flow and the flow run so far, as the Orchestrator and the Proposer read them. `shownBelow` is what the rest of
 * the prompt holds, and is not repeated.
 */
export async function storyOf({ core, flowRun }: RunContext, shownBelow = ""): Promise<string[]> {
  const { id, name, flow, state } = flowRun;
  const newestFirst = await readHistory(core.db.prisma, id, {
    where: { type: { not: "run_started" } },
    take: EVENTS_READ,
    newestFirst: true,
  });
  const shown = new Set<string>();
  function once(value: unknown, length: number): string {
    const text = asText(value).trim();
    if (text.length > WORTH_REPEATING && (shown.has(text) || shownBelow.includes(text)))
      return " (shown below)";
    shown.add(text);
    return text.includes("\n")
      ? `\n${quoteLines(text, length)}`
      : ` ${quoteInline(withoutMiddle(text, length))}`;
  }
  // A question often holds an earlier result, such as a plan, which has a line of its own.
  const withoutResults = (question: string) =>
    newestFirst.reduce((text, event) => {
      const result = "result" in event && event.type === "run_ended" ? asText(event.result).trim() : "";
      return result.length > WORTH_REPEATING && "step" in event
        ? text.split(result).join(`[the result of ${event.step}]`)
        : text;
    }, question);
  const current = new Set(state.steps.entries().map(([, { seq }]) => seq));
  const lines = newestFirst.flatMap((event) => {
    if (event.type === "wait" && event.wait_id === state.wait?.id) return [];
    const length = current.has(event.seq) ? CURRENT_LENGTH : TEXT_LENGTH;
    return tell(event, (value) => once(value, length), withoutResults) ?? [];
  });
  const args = Object.entries(state.args).flatMap(([key, value]) =>
    value === null ? [] : `- ${key}:${once(value, CURRENT_LENGTH)}`,
  );
  return [
    "## The flow",
    [`${name}: ${quoteInline(flow.description)}`, ...args].join("\n"),
    "## Its steps",
    describeSteps(flow, state),
    "## So far",
    lines
      .reverse()
      .map((line) => `- ${line}`)
      .join("\n") || "Nothing has run yet.",
  ];
}

function tell(
  event: HistoryEvent,
  quote: (value: unknown) => string,
  withoutResults: (question: string) => string,
): string | undefined {
  const short = (text: string) => quoteInline(withoutMiddle(text, TEXT_LENGTH));
  switch (event.type) {
    case "run_ended": {
      if (event.role !== "step") return undefined;
      const { changes } = event;
      const changed = changes?.files
        ? ` changed ${counted(changes.files, "file")} (+${changes.added} -${changes.removed}) and`
        : "";
      if (event.outcome === "result") return `${event.step}${changed} returned:${quote(event.result)}`;
      return event.outcome === "failed" ? `${event.step}${changed} failed:${quote(event.error)}` : undefined;
    }
    case "wait":
      return `It waited for a person at ${event.step}:${quote(withoutResults(event.question))}`;
    case "decision":
      return event.next === null
        ? `The Orchestrator wanted to end it:${quote(event.stop)}`
        : `The Orchestrator chose ${short(event.next)}`;
    case "started":
      return event.message && `${event.actor} followed up on finished work:${quote(event.message.text)}`;
    case "message":
      return `${event.actor} sent the agent a message:${quote(event.text)}`;
    case "resume":
    case "answer":
    case "more_runs":
    case "retry":
    case "go_to":
    case "allow":
    case "deny":
    case "more_budget":
      return `${event.actor} chose to ${describeAction(asAction(event), short)}`;
    default:
      return undefined;
  }
}
