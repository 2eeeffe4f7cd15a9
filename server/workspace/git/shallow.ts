import { existsSync } from "node:fs";
import { join } from "node:path";
import type { DataFolder } from "../../settings/settings.ts";
import { inFiles, inSnapshots, type Worktree } from "../workspace.ts";
import { gitScript } from "./git.ts";
import { syncMirror } from "./mirror.ts";
import { readIfPresent, writeInto } from "./small-files.ts";

/** Beside the snapshots: the project's `shallow` file as it was last followed. */
const FOLLOWED = "project-shallow";

// Of the commits at which either repository's history ends, it keeps those whose parents really are missing.
const cutHistory = `
ends=$({ cat; cat "$GIT_DIR/shallow" 2>/dev/null || :; } | sort -u | while read -r commit; do
  for parent in $(git cat-file commit $commit | sed -n '/^$/q; s/^parent //p'); do
    git cat-file -e $parent || { echo $commit; break; }
  done
done)
if [ -n "$ends" ]; then echo "$ends" > "$GIT_DIR/shallow"; else rm -f "$GIT_DIR/shallow"; fi`;

/** A fetch can change where a shallow clone's history ends. Git cannot read the new commits without knowing that. */
export async function followShallow(store: DataFolder, worktree: Worktree): Promise<void> {
  const { gitDir, snapshotDir } = worktree;
  const input = readIfPresent(join(gitDir, "shallow"));
  const last = readIfPresent(join(snapshotDir, FOLLOWED)) || readIfPresent(join(snapshotDir, "shallow"));
  if (input === last || !existsSync(gitDir)) return;
  // A fetch that only deepens the history moves no ref.
  await syncMirror(store, worktree, { force: true });
  await gitScript({ ...inSnapshots(store, worktree), input }, cutHistory);
  await gitScript(inFiles(store, worktree, { input }), cutHistory);
  writeInto(snapshotDir, { [FOLLOWED]: input });
}
