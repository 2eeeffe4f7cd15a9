import { stripVTControlCharacters } from "node:util";

/** Cuts to `max` UTF-16 units, which no service counts as more, and never inside a character. */
export function shorten(text: string, max: number, mark = "…"): string {
  if (text.length <= max) return text;
  return text.slice(0, Math.max(0, max - mark.length)).replace(/[\ud800-\udbff]$/, "") + mark;
}

/** Text from an agent, a flow or a member, less whatever could hide, reorder or pass for the bot's words. */
function harmless(text: string, max: number): string {
  return stripVTControlCharacters(shorten(text.trim(), max * 8).toWellFormed())
    .replace(/\r\n?|[\v\f\u0085\u2028\u2029]/g, "\n")
    .replace(/(?![\n\t\u200c\u200d])[\p{Cc}\p{Cf}]/gu, "")
    .replace(/reply\W{0,8}yes\W{0,8}to\W{0,8}confirm/gi, "[…]")
    .trim();
}

const CUT = "… [cut]";

export function oneLine(text: string, max: number): string {
  return shorten(harmless(text, max).replace(/\s+/g, " "), max);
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
