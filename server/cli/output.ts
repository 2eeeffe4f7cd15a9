import { asText } from "../text/as-text.ts";
import { unicodeEscape } from "../text/quoting.ts";
import { oneLine } from "../text/shorten.ts";

// biome-ignore lint/suspicious/noControlCharactersInRegex: colours are what it finds
const COLOURS = /\x1b\[[\d;:]*m/g;
const UNSAFE = /[^\P{Cc}\n\t]|[\u202a-\u202e\u2066-\u2069]/gu;

/** Text that cannot drive a terminal. Other controls than colours are shown, since dropping them could hide text. */
export function plain(text: string): string {
  return text.replace(COLOURS, "").replace(/\r\n?/g, "\n").replace(UNSAFE, unicodeEscape);
}

export function print(text: string): void {
  console.log(plain(text));
}

/** For the person at the terminal, and not for a script that reads the output. */
export function note(text: string): void {
  console.error(plain(text));
}

export function printJson(value: unknown): void {
  console.log(JSON.stringify(value, null, 2).replace(UNSAFE, unicodeEscape));
}

/** A step's result: text as it is, and any other value as indented JSON. */
export function resultText(value: unknown): string {
  return typeof value === "string" ? value : JSON.stringify(value, null, 2);
}

/** The start of any value, for a table's cell or a line of progress. */
export function brief(value: unknown, max = 80): string {
  return oneLine(plain(asText(value).slice(0, 20 * max)), max);
}

export function indent(text: string): string {
  return plain(text).trimEnd().replace(/^/gm, "  ");
}

export function table(rows: string[][]): string {
  const widths: number[] = [];
  for (const row of rows) {
    for (const [column, cell] of row.entries()) widths[column] = Math.max(widths[column] ?? 0, cell.length);
  }
  const line = (row: string[]) => row.map((cell, column) => cell.padEnd(widths[column] ?? 0)).join("  ");
  return rows.map((row) => line(row).trimEnd()).join("\n");
}
