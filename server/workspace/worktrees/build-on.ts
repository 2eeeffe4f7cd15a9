import { Refusal } from "../../errors.ts";
import type { DataFolder } from "../../settings/settings.ts";
import { git, gitScript, isAncestor } from "../git/git.ts";
import { identityOf } from "../git/identity.ts";
import { syncMirror } from "../git/mirror.ts";
import { named } from "../git/status.ts";
import { treeOf } from "../snapshots.ts";
import { type GitWorkspace, inProject, inSnapshots } from "../workspace.ts";
import type { PrerequisiteWork } from "../workspace-request.ts";
import { fetchFiles } from "./base.ts";

type Combined = { commit: string; conflict?: undefined } | { conflict: { id: number; paths: string[] } };

// A bare repository reads no .gitattributes. Of the merge drivers, only git's own `union` needs no program.
const merge = `
attributes=$(mktemp)
trap 'rm -f "$attributes"' EXIT
git cat-file blob $1:.gitattributes 2>/dev/null | grep -w merge=union > "$attributes" || :
git -c core.attributesFile="$attributes" merge-tree --write-tree --name-only --no-messages -z $1 $2 || { [ $? = 1 ] && printf !; }`;

/**
 * The commit that a dependent starts from: its base with its prerequisites' work. Where the base has moved on and
 * conflicts with that work, it is the work alone. `builtOn` is for the workspace's row.
 */
export async function buildOn(store: DataFolder, draft: GitWorkspace, base: string, all: PrerequisiteWork[]) {
  await syncMirror(store, draft, { force: true });
  const wanted: PrerequisiteWork[] = [];
  for (const work of all) {
    if (work.merged && (await exists(store, draft, work.merged)))
      if (await isAncestor(inProject(store, draft), work.merged, base)) continue;
    wanted.push(work);
  }
  let combined = await combine(store, draft, base, wanted);
  const [first, ...others] = all;
  if (combined.conflict && first) combined = await combine(store, draft, first.commit, others);
  if (combined.conflict) {
    const { id, paths } = combined.conflict;
    const rest = all.flatMap((work) => (work.id === id ? [] : `#${work.id}`)).join(", ");
    throw new Refusal(
      "conflict",
      `The work of #${id} conflicts with that of ${rest} in ${named(paths)}, so this flow run cannot start from it all. Merge them, and then retry.`,
    );
  }
  const builtOn = JSON.stringify(Object.fromEntries(all.map(({ id, commit }) => [id, commit])));
  return { commit: combined.commit, builtOn };
}

async function exists(store: DataFolder, draft: GitWorkspace, commit: string): Promise<boolean> {
  return (
    (await gitScript(
      inProject(store, draft),
      'git rev-parse --quiet --verify "$1^{commit}" || :',
      commit,
    )) !== ""
  );
}

async function combine(
  store: DataFolder,
  draft: GitWorkspace,
  start: string,
  works: PrerequisiteWork[],
): Promise<Combined> {
  const place = inSnapshots(store, draft);
  let commit = start;
  for (const { id, commit: theirs } of works) {
    if (!(await exists(store, draft, theirs)))
      throw new Refusal(
        "not_found",
        `The work of #${id}, commit ${theirs.slice(0, 12)}, is not in this machine's copy of the project. Fetch its branch there, and retry.`,
      );
    if (await isAncestor(place, theirs, commit)) continue;
    await fetchFiles(store, draft, theirs);
    if (await isAncestor(place, commit, theirs)) {
      commit = theirs;
      continue;
    }
    const [tree = "", ...paths] = (await gitScript(place, merge, commit, theirs)).split("\0");
    if (paths.pop() === "!") return { conflict: { id, paths } };
    // Work that was squashed into the base adds nothing.
    if (tree === (await treeOf(store, draft, commit))) continue;
    const env = { ...place.env, ...(await identityOf(store, draft)) };
    const message = `Merge the work of flow run ${id}`;
    commit = await git({ ...place, env }, "commit-tree", "-m", message, "-p", commit, "-p", theirs, tree);
  }
  return { commit };
}
