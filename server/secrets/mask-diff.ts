import type { Mask } from "../text/mask.ts";
import type { Diff } from "../workspace/read-diff.ts";

/** A diff as it is shown. The files themselves are unchanged. */
export function maskDiff(diff: Diff, mask: Mask): Diff {
  const files = diff.files.map((file) => ({
    ...file,
    path: mask.text(file.path),
    old_path: file.old_path && mask.text(file.old_path),
    hunks: file.hunks.map(({ header, lines }) => ({
      // Git ends a header with the first 80 characters of an earlier line, which may cut a secret short.
      header: header.length < 80 ? mask.text(header) : maskCut(header, mask),
      lines: lines.map((line) => ({
        ...line,
        text: line.cut ? maskCut(line.text, mask) : mask.text(line.text),
      })),
    })),
  }));
  return { ...diff, files };
}

/** Leaves out an end that may be the start of a secret. */
const maskCut = (text: string, mask: Mask) => mask.stream().write(text);
