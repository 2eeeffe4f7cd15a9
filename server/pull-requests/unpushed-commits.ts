import { Refusal } from "../errors.ts";
import type { Store } from "../store/store.ts";
import { counted } from "../text/counted.ts";
import { oneLine } from "../text/shorten.ts";
import { gitScript } from "../workspace/git.ts";
import type { Worktree } from "../workspace/workspace.ts";
import type { Remote } from "./remote.ts";

const listUnpushed = `
start=$(git merge-base $1 $2) || exit 0
git rev-list --no-commit-header --format=%s --ignore-missing $start --not --remotes $3`;

/**
 * A push also sends the user's own commits that the flow run started from, which its diff never showed. Those on
 * the pull request's base are meant for it, and get a sentence for the result. Any others may be private.
 */
export async function checkUnpushed(
  store: Store,
  remote: Remote,
  worktree: Worktree,
  { commit, base }: { commit: string; base: string },
): Promise<string> {
  const { gitDir, baseBranch } = worktree;
  const tips = await Promise.all([...new Set([base, baseBranch || base])].map(remote.tip));
  const subjects = await gitScript(
    { store, cwd: gitDir },
    listUnpushed,
    worktree.base,
    commit,
    tips.join(" "),
  );
  if (!subjects) return "";
  const commits = `${counted(subjects.split("\n").length, "commit")} that your checkout had not pushed`;
  if (base === baseBranch) return ` It also holds ${commits}.`;
  throw new Refusal(
    "conflict",
    `A pull request would publish ${commits}: ${oneLine(subjects.replaceAll("\n", "; "), 200)}. ` +
      `Push ${baseBranch || "that work"} and retry, or start the flow again from ${base}.`,
  );
}
