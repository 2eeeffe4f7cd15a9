import { messageOf } from "../../errors.ts";
import { counted } from "../../text/counted.ts";
import { quoteInline, quoteLines } from "../../text/quoting.ts";
import { shorten } from "../../text/shorten.ts";
import { type Diff, readDiff } from "../../workspace/read-diff.ts";
import type { RunContext } from "../run-context.ts";

const FILES_LISTED = 100;
const DIFF_LENGTH = 30_000;
const CUT = "\n[… cut; read the file for the rest …]";
const marks = { context: " ", added: "+", removed: "-" };

/** The flow run's changes, as a person sees them beside the card: the files, and as much of the diff as fits. */
export async function describeChanges({ core, workspace }: RunContext): Promise<string[]> {
  const { flowRunId } = await workspace();
  let diff: Diff | null;
  try {
    diff = await readDiff(core, flowRunId);
  } catch (error) {
    return ["## The changes so far", "They could not be read:", quoteLines(messageOf(error), 500)];
  }
  if (!diff) return [];
  if (diff.files.length === 0) return ["## The changes so far", "No file has changed."];
  const files = diff.files.slice(0, FILES_LISTED);
  const unlisted = diff.files.length + diff.files_cut - files.length;
  const list = files.map(
    ({ path, status, binary, added, removed }) =>
      `- ${quoteInline(path)}: ${status}, ${binary ? "binary" : `+${added} -${removed}`}`,
  );
  if (unlisted > 0) list.push(`- and ${counted(unlisted, "more file")}`);
  return ["## The changes so far", list.join("\n"), quoteLines(fitted(files.map(patchOf)).join("\n"))];
}

function patchOf({ path, hunks, lines_cut }: Diff["files"][number]): string {
  const body = hunks.flatMap(({ header, lines }) => [
    header,
    ...lines.map(({ type, text }) => marks[type] + text),
  ]);
  return [`=== ${quoteInline(path)}`, ...body].join("\n") + (lines_cut > 0 ? CUT : "");
}

/** Cuts the longest patches, so that one generated file does not crowd out the others. */
function fitted(patches: string[]): string[] {
  const lengths = patches.map(({ length }) => length).sort((a, b) => a - b);
  let room = DIFF_LENGTH;
  for (const [index, length] of lengths.entries()) {
    const share = Math.floor(room / (lengths.length - index));
    if (length > share) return patches.map((patch) => shorten(patch, share, CUT));
    room -= length;
  }
  return patches;
}
