import { Refusal } from "../errors.ts";
import { counted } from "../text/counted.ts";
import { oneLine } from "../text/shorten.ts";
import type { Remote, SavedWorktree } from "./remote.ts";

const listUnreviewed = `
start=$(git merge-base $1 $2) || exit 0
git rev-list --no-commit-header --format='%h %s' $start --not $3`;

/**
 * The flow run's diff leaves out the commits that it started from. Unless the pull request's base has those already,
 * the pull request would hold them too, and nobody has agreed to that. `published` are commits on the forge.
 */
export async function checkReviewed(
  remote: Remote,
  work: SavedWorktree,
  base: string,
  published: string[],
): Promise<void> {
  const subjects = await remote.run(listUnreviewed, work.base, work.commit, published.join(" "));
  if (!subjects) return;
  const lines = subjects.split("\n");
  throw new Refusal(
    "conflict",
    `Nothing was published. The flow run started from ${counted(lines.length, "commit")} that ${base} on the forge ` +
      `does not have, and that its diff does not show: ${oneLine(lines.join("; "), 200)}. ` +
      `Push ${work.baseBranch || "that work"} and retry. Or, to leave that out, run ` +
      `\`git rebase --onto origin/${base} ${work.base.slice(0, 12)}\` in ${work.root}, and retry.`,
  );
}
