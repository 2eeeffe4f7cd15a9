import type { DataFolder } from "../../settings/settings.ts";
import { gitScript } from "../git/git.ts";
import { withScratch } from "../snapshots.ts";
import { type GitWorkspace, inFiles } from "../workspace.ts";

// The merges happen in git's store, so a conflict leaves no file half-merged. It prints a line for each.
const script = `${withScratch}
tree=$1
while read -r from to; do
  base=$(record "$from^{tree}")
  if merged=$(git merge-tree --write-tree --name-only --no-messages $(record -p $base "$tree^{tree}") $(record -p $base "$to^{tree}")); then
    tree=$merged
    echo applied
  else
    [ $? = 1 ] && [ -n "$merged" ] || exit 1
    paths=$(printf '%s\\n' "$merged" | sed -n 2,21p | grep . | paste -s -d , - | sed 's/,/, /g')
    printf 'conflict %s\\n' "\${paths:-a renamed folder}"
  fi
done
git read-tree --reset $1
git update-index -q --refresh || :
git read-tree -m -u $1 $tree`;

/**
 * Makes each change, from one commit of the snapshots to another, in the files that are now as in `files`. For each it
 * returns null, or the paths that conflict; then nothing of that change is made. Doing it again changes nothing.
 */
export async function applyChanges(
  store: DataFolder,
  workspace: GitWorkspace,
  files: string,
  changes: { from: string; to: string }[],
): Promise<(string | null)[]> {
  const input = changes.map(({ from, to }) => `${from} ${to}\n`).join("");
  const output = await gitScript(inFiles(store, workspace, { input }), script, files);
  return output.split("\n").map((line) => (line === "applied" ? null : line.slice("conflict ".length)));
}
