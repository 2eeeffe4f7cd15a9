const MARK = /^(?:[-*+•]|\d+[.)])\s+(?:\[[ xX]\]\s+)?/;
/** What an editor leaves after the last item. */
const EMPTY_ITEM = /^(?:[-*+•]|\d+[.)])(?:\s+\[ \])?$/;

/**
 * The tickets in a pasted list. Each line is one, and an indented line belongs to the ticket above it. Where some
 * lines have bullets or numbers, only those begin a ticket, and headings and what comes before the first are left out.
 */
export function parseList(text: string): string[] {
  const lines = dedent(text.split(/\r?\n/)).filter((line) => !EMPTY_ITEM.test(line));
  const isMarked = lines.some((line) => MARK.test(line));
  const tickets: string[][] = [];
  for (const line of lines) {
    if (isMarked && /^#+\s/.test(line)) continue;
    if (isMarked ? MARK.test(line) : /^\S/.test(line)) tickets.push([line.replace(MARK, "")]);
    else tickets.at(-1)?.push(line);
  }
  return tickets.map(([first, ...rest]) => [first, ...dedent(rest)].join("\n").trim()).filter(Boolean);
}

function dedent(lines: string[]): string[] {
  const indent = lines.reduce(
    (least, line) => (line.trim() ? Math.min(least, line.search(/\S/)) : least),
    Infinity,
  );
  return lines.map((line) => line.slice(indent).trimEnd());
}
