/** At most `max` long, with `mark` in place of what was cut from its end. It splits no character in two. */
export function shorten(text: string, max: number, mark = "…"): string {
  if (text.length <= max) return text;
  return text.slice(0, Math.max(0, max - mark.length)).replace(/[\ud800-\udbff]$/, "") + mark;
}

/** The start of a text of any size, with one space for each run of white space and control characters. */
export function oneLine(text: string, max: number): string {
  const start = shorten(text.trimStart(), 20 * max).toWellFormed();
  return shorten(start.replace(/[\s\p{Cc}]+/gu, " ").trim(), max);
}

/** For output, whose start and end say the most. The label comes on top of `max`. */
export function withoutMiddle(text: string, max: number): string {
  if (text.length <= max) return text;
  const half = Math.floor(max / 2);
  let length = text.length - 2 * half;
  // The label of an earlier cut stands for all that it replaced.
  for (const [label, count = ""] of text
    .slice(half, -half)
    .matchAll(/\n\[… ([\d,]{1,15}) characters cut …\]\n/g))
    length += Number(count.replaceAll(",", "")) - label.length;
  const cut = length.toLocaleString("en-US");
  return `${text.slice(0, half)}\n[… ${cut} characters cut …]\n${text.slice(-half)}`.toWellFormed();
}

export function firstLine(text: string): string {
  return text.trim().split("\n", 1)[0]?.trimEnd() ?? "";
}
