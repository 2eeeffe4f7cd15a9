import { counted } from "./counted.ts";
import { formatBytes } from "./format-bytes.ts";

/** What a clean-up did, for the command line and the page. */
export function describeClean(cleaned: { freed_bytes: number; removed: number[]; kept: number[] }): string {
  const { freed_bytes, removed, kept } = cleaned;
  const named = kept.slice(0, 10).map((id) => `#${id}`);
  return [
    `Freed ${formatBytes(freed_bytes)}.`,
    removed.length > 0 && `Removed the worktrees of ${counted(removed.length, "ended flow run")}.`,
    kept.length > 0 &&
      `Kept ${counted(kept.length, "worktree")} with changes that are on no branch: ${named.join(", ")}${kept.length > named.length ? ", …" : "."}`,
  ]
    .filter(Boolean)
    .join(" ");
}
