import { stripVTControlCharacters } from "node:util";
import { cardArguments } from "../../flow-runs/card-arguments.ts";
import type { FlowRunHead } from "../../store/flow-run.ts";
import { asText } from "../../text/as-text.ts";
import { oneLine, shorten } from "../../text/shorten.ts";

/** Text from an agent, a flow or a member, without anything that could hide, reorder or pass for the bot's words. */
function harmless(text: string, max: number): string {
  return stripVTControlCharacters(shorten(text.trim(), max * 8).toWellFormed())
    .replace(/\r\n?|[\v\f\u0085\u2028\u2029]/g, "\n")
    .replace(/(?![\n\t\u200c\u200d])[\p{Cc}\p{Cf}]/gu, "")
    .replace(/reply\W{0,8}yes\W{0,8}to\W{0,8}confirm/gi, "[…]")
    .trim();
}

export const CUT = "… [cut]";

/** Among the bot's own words, for names and labels. */
export function inline(text: string, max: number): string {
  return oneLine(harmless(text, max), max);
}

/** Inside one of the bot's sentences. It cannot close its own quotes. */
export function quoted(text: string, max: number): string {
  const line = harmless(text, max).replace(/\n+/g, " ⏎ ").replace(/[“”]/g, '"');
  return `“${shorten(line, max, CUT)}”`;
}

/** On lines of its own, each marked, so that none starts as the bot's do. */
export function quotedLines(text: string, max: number): string {
  const lines = harmless(text, max)
    .split("\n")
    .filter((line) => line.trim());
  return shorten(`> ${lines.join("\n> ")}`, max, CUT);
}

export function argumentsText(args: Record<string, unknown>, max: number): string {
  const entries = Object.entries(args);
  const each = Math.max(20, Math.floor(max / entries.length) - 20);
  return entries.map(([name, value]) => `${name}=${quoted(asText(value), each)}`).join(", ");
}

/** The first arguments that the board's card shows. */
export function cardArgumentsText({ args, wait }: FlowRunHead["state"], max: number): string {
  return argumentsText(Object.fromEntries(cardArguments(args, wait).slice(0, 2)), max);
}

/** A message with the line breaks that `quoted` and `quotedLines` were given. */
export function unquoted(message: string): string {
  return message.replaceAll("\n> ", "\n").replaceAll(" ⏎ ", "\n");
}
