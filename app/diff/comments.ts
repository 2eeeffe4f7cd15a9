import type { FilePatch } from "@/server/workspace/parse-patch.ts";

export type Hunk = FilePatch["hunks"][number];
export type DiffLine = Hunk["lines"][number];

/** A line of a file, or with no `line` the whole file. A removed line has its number from before the change. */
export type Anchor = { path: string; line?: { number: number; removed: boolean; code: string } };
export type Comment = Anchor & { text: string };

export function anchorOf(path: string, { type, old_line, new_line, text }: DiffLine): Anchor {
  return { path, line: { number: new_line ?? old_line ?? 0, removed: type === "removed", code: text } };
}

/** The code is part of it, so that a comment never shows beside another line that took its number. */
export const anchorKey = ({ path, line }: Anchor) =>
  JSON.stringify([path, line?.number, line?.removed, line?.code]);

export function describeAnchor({ path, line }: Anchor): string {
  return line ? `${path}:${line.number}${line.removed ? " (removed line)" : ""}` : path;
}

export const isWritten = ({ text }: Comment) => text.trim() !== "";

/** The review as the step reads it. */
export function reviewText(remark: string, comments: Comment[]): string {
  const sorted = comments
    .filter(isWritten)
    .toSorted((a, b) => a.path.localeCompare(b.path) || (a.line?.number ?? 0) - (b.line?.number ?? 0));
  const parts = sorted.map((comment) => {
    const quote = comment.line ? `\n> ${comment.line.code.trimEnd()}` : "";
    return `${describeAnchor(comment)}${quote}\n\n${comment.text.trim()}`;
  });
  return [remark.trim(), ...parts].filter(Boolean).join("\n\n");
}
