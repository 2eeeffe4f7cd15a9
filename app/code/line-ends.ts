const LINES = /[^\r\n]*(?:\r\n?|\n)|[^\r\n]+/g;
const withLf = (line = "") => line.replace(/\r\n?$/, "\n");

/** The line end that most lines of a text have, if it has any. */
export function usualLineEnd(text: string): string | undefined {
  const ends = text.match(/\r?\n/g);
  return ends ? (ends.filter((end) => end === "\r\n").length * 2 > ends.length ? "\r\n" : "\n") : undefined;
}

/** An editor's text, which has LF, with the file's line ends. Lines before and after the edit keep their own. */
export function withLineEnds(edited: string, before: string, lineEnd: string): string {
  const old: string[] = before.match(LINES) ?? [];
  const lines: string[] = edited.match(LINES) ?? [];
  const most = Math.min(old.length, lines.length);
  let head = 0;
  while (head < most && withLf(old[head]) === lines[head]) head++;
  let tail = 0;
  while (head + tail < most && withLf(old.at(-1 - tail)) === lines.at(-1 - tail)) tail++;
  const changed = lines.slice(head, lines.length - tail).map((line) => line.replace("\n", lineEnd));
  return [...old.slice(0, head), ...changed, ...old.slice(old.length - tail)].join("");
}
