import type { DataFolder } from "../../settings/settings.ts";
import { gitScript } from "../git/git.ts";
import { inFiles, inSnapshots, type Worktree } from "../workspace.ts";
import { workOf } from "./find-work.ts";

// A partial clone may lack the files that it does not check out.
const listMarked = "git diff-tree -r -z --name-only --diff-filter=d -G'^<{7,} ' $1 $2 || :";

// Git remembers which files had conflicts, but forgets that in a rebase or a stash. After those, markers count as
// a conflict's if the file was ever committed without them.
const listConflicted = `
work=$1
shift
merging='\t(commit [(](merge|cherry-pick)|merge|pull|rebase|reset|cherry-pick|revert|am)'
hasMarkers() {
  git --literal-pathspecs grep --quiet --all-match -E -e "^<{$size} " -e "^>{$size} " $1 -- "$file"
}
hadConflict() {
  [ -z "$(git --literal-pathspecs ls-files --resolve-undo -- "$file")" ] || return 0
  grep -Eqs "$merging" "$GIT_DIR/logs/HEAD" || return 1
  for commit in $(git --literal-pathspecs rev-list --max-count=50 --all --reflog --full-history -- "$file"); do
    hasMarkers $commit || return 0
  done
  return 1
}
for file; do
  size=$(git check-attr conflict-marker-size -- "$file" | sed -n 's/.*: \\([0-9][0-9]*\\)$/\\1/p')
  size=\${size:-7}
  if hasMarkers $work && hadConflict; then printf '%s\\n' "$file"; fi
done`;

/** The files in which the work has the markers of a real conflict. A file that only shows some is not among them. */
export async function findConflictMarkers(store: DataFolder, worktree: Worktree): Promise<string[]> {
  const { before, after } = workOf(worktree);
  const markedSince = async (commit: string) =>
    (await gitScript(inSnapshots(store, worktree), listMarked, commit, after)).split("\0").filter(Boolean);
  const marked = await markedSince(before);
  if (marked.length === 0) return [];
  const unsaved = new Set(await markedSince(worktree.saved ?? before));
  const env = { GIT_ALTERNATE_OBJECT_DIRECTORIES: `${worktree.snapshotDir}/objects` };
  const files = marked.filter((file) => unsaved.has(file));
  const found = await gitScript(inFiles(store, worktree, { env }), listConflicted, after, ...files);
  return found.split("\n").filter(Boolean);
}
