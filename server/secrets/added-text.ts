import type { Readable } from "node:stream";

/** Lines that one commit adds to one file, or its message. `numbers` are their line numbers, in a file. */
export type Added = { commit: string; path: string | null; lines: string[]; numbers: number[] };

/** Whatever the repository's settings and attributes say, every file is read as text, also in a merge. */
export const logWithPatches = [
  ...[
    "log",
    "--reverse",
    "--patch",
    "--diff-merges=first-parent",
    "--root",
    "--text",
    "--unified=0",
    "--find-renames",
  ],
  ...["--no-ext-diff", "--no-textconv", "--no-color", "--no-notes", "--no-show-signature", "--no-relative"],
  ...["--src-prefix=a/", "--dst-prefix=b/", "--submodule=short", "--inter-hunk-context=0"],
  // Indented, so that no line of a message can pass for a header.
  "--format=commit %h%n%w(0,1,1)%an %ae%n%B",
];

const BLOCK_LENGTH = 256 * 1024;
/** A long file comes in blocks, which overlap so that a key of many lines is whole in one of them. */
const OVERLAP_LINES = 60;

/** Reads the output of `logWithPatches`. The names of a commit's files count as part of its message. */
export async function* addedText(log: Readable): AsyncGenerator<Added> {
  let message: Added = { commit: "", path: null, lines: [], numbers: [] };
  let file: Added | undefined;
  let [inHunk, number, length] = [false, 0, 0];

  for await (const line of linesOf(log)) {
    if (/^(?:commit|diff) /.test(line)) {
      if (file) yield file;
      [file, inHunk, length] = [undefined, false, 0];
    }
    const hunk = /^@@ \S+ \+(\d+)/.exec(line);
    if (line.startsWith("commit ")) {
      yield message;
      message = { commit: line.slice("commit ".length), path: null, lines: [], numbers: [] };
    } else if (hunk) [inHunk, number] = [true, Number(hunk[1])];
    else if (!inHunk) {
      message.lines.push(line);
      const path = /^\+{3} "?b\/(.*?)"?\t?$/s.exec(line)?.[1];
      if (path) file = { commit: message.commit, path, lines: [], numbers: [] };
    } else if (file && line.startsWith("+")) {
      file.lines.push(line.slice(1));
      file.numbers.push(number++);
      length += line.length;
      if (length < BLOCK_LENGTH) continue;
      yield file;
      [file, length] = [lastLinesOf(file), 0];
    }
  }
  if (file) yield file;
  yield message;
}

function lastLinesOf({ lines, numbers, ...rest }: Added): Added {
  const from = Math.max(lines.length - OVERLAP_LINES, lines.findLastIndex(({ length }) => length > 200) + 1);
  return { ...rest, lines: lines.slice(from), numbers: numbers.slice(from) };
}

/** Unlike `readline`, it splits on line feeds alone, as git does. */
async function* linesOf(stream: Readable): AsyncGenerator<string> {
  let rest = "";
  for await (const chunk of stream.setEncoding("utf8")) {
    const [first = "", ...others] = String(chunk).split("\n");
    const lines = [rest + first, ...others];
    rest = lines.pop() ?? "";
    yield* lines;
  }
}
