import { Refusal } from "../errors.ts";
import type { Store } from "../store/store.ts";
import { shorten } from "../text/shorten.ts";
import { diffTree } from "../workspace/changes.ts";
import { checkCommit, gitScript } from "../workspace/git/git.ts";
import { hasSnapshot, withScratch } from "../workspace/snapshots.ts";
import type { Work } from "../workspace/work/save-work.ts";
import { type GitWorkspace, inSnapshots } from "../workspace/workspace.ts";

/** Names one state of the work, with the commit that its diff was measured from. */
export const versionOf = (base: string, commit: string) => `${base}..${commit}`;

const CUT = "\n[The rest is cut. Open the review to read all of the work.]";

export async function patchBetween(
  store: Store,
  workspace: GitWorkspace,
  from: string,
  to: string,
  max: number,
) {
  const script = `git ${diffTree.join(" ")} --patch $1 $2 | head -c $3`;
  return shorten(await gitScript(inSnapshots(store, workspace), script, from, to, String(4 * max)), max, CUT);
}

// Where the approved change conflicts with the new base, its markers show in the patch beside the resolution.
const sinceApproved = `${withScratch}
from=$(record "$1^{tree}")
merged=$(git -c merge.conflictStyle=$STYLE merge-tree --write-tree --no-messages $(record -p $from "$2^{tree}") $(record -p $from "$3^{tree}")) || [ $? = 1 ]
git ${diffTree.join(" ")} --patch "$(echo "$merged" | head -n 1)" $4 > "$scratch/patch"
head -c $5 "$scratch/patch"`;

const fileHeader = /^diff --git .*\nindex .*\n--- .*\n\+\+\+ .*$/gm;
/** The markers of a conflict whose common ancestor had no lines there. */
const markersOfAdditions = /^-(([<>])\2{6} \w{40,}.*|\|{7} \w+.*\n-={7}\r?)$/gm;

const filesIn = (patch: string) => patch.split(/^(?=diff --git )/m);
const headerOf = (file: string) => file.slice(0, file.indexOf("\n"));

/** Whether a patch only resolves conflicts in which both sides added lines, as to a changelog, by keeping them all. */
function keepsBothSides(patch: string): boolean {
  return !/^[^ @\n]/m.test(patch.replace(fileHeader, "").replace(markersOfAdditions, ""));
}

/** How the work differs from the approved version, beyond what the base brought. Empty if it does not. */
export async function differenceFrom(
  store: Store,
  workspace: GitWorkspace,
  version: string,
  work: Work,
  max: number,
): Promise<string> {
  const [base, commit] = version.split("..");
  if (!base || !commit)
    throw new Refusal("invalid", "`approved` must be the `version` that a describe_work step gave.");
  if (!hasSnapshot(workspace, commit)) return patchBetween(store, workspace, work.base, work.commit, max);
  const place = inSnapshots(store, workspace);
  const mostBytes = 4 * max;
  const against = (STYLE: string, ...sides: string[]) => {
    const env = { ...place.env, SNAPSHOTS: workspace.snapshotDir, STYLE };
    return gitScript(
      { ...place, env },
      sinceApproved,
      checkCommit(base),
      ...sides,
      work.commit,
      String(mostBytes),
    );
  };
  const patch = await against("merge", commit, work.base);
  const isWhole = (text: string) => Buffer.byteLength(text) < mostBytes - 1;
  if (/^-<{7} /m.test(patch) && isWhole(patch)) {
    const unexplained = new Set(filesIn(patch).map(headerOf));
    // zdiff3 shows the lines that both sides share once, as suits a heading, and diff3 twice, as suits a closing brace.
    for (const style of ["zdiff3", "diff3"])
      for (const sides of [
        [commit, work.base],
        [work.base, commit],
      ]) {
        const withAncestor = await against(style, ...sides);
        if (!isWhole(withAncestor)) continue;
        for (const file of filesIn(withAncestor).filter(keepsBothSides)) unexplained.delete(headerOf(file));
        if (unexplained.size === 0) return "";
      }
  }
  const named = (label: string) => (_: string, marker: string) => `${marker} ${label}`;
  return shorten(
    patch
      // On a phone, the first line of each file's header is enough.
      .replace(/^index .*\n(--- .*\n\+\+\+ .*\n)?/gm, "")
      .replace(/^(-<{7}) \w{40,}.*$/gm, named("approved"))
      .replace(/^(->{7}) \w{40,}.*$/gm, named("base")),
    max,
    CUT,
  );
}
