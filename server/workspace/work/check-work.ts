import { existsSync } from "node:fs";
import { join } from "node:path";
import type { DataFolder } from "../../settings/settings.ts";
import { shorten } from "../../text/shorten.ts";
import { git, gitScript } from "../git/git.ts";
import { named, type RawPath, readable, statOf } from "../git/status.ts";
import { readCommit, withScratch } from "../snapshots.ts";
import { inFiles, inSnapshots, type Worktree } from "../workspace.ts";
import { shownRefs } from "../worktrees/refresh-worktree.ts";
import { setUpFilesOf, wasCreatedBy } from "../worktrees/set-up-files.ts";
import { findConflictMarkers } from "./conflict-markers.ts";
import { type Doubt, workOf } from "./find-work.ts";
import type { Files } from "./read-files.ts";
import { findUnseenWork } from "./unseen-work.ts";

/**
 * Commits on none of the project's or a remote's refs, files in a submodule that is not checked out, and a repository
 * that was added without an address in .gitmodules, from which nobody could get its files.
 */
const findSubmoduleWork = `
git ls-files --stage -z | tr '\\0' '\\n' | grep ^160000 | cut -f2- | while IFS= read -r folder; do
  recorded=$(git rev-parse --quiet --verify "$1:$folder") || recorded=
  if [ -e "$folder/.git" ]; then
    [ -n "$recorded" ] || git config --file .gitmodules --fixed-value --get-regexp '[.]path$' "$folder" >/dev/null || echo unknown
    (unset GIT_DIR GIT_WORK_TREE; git -C "$folder" rev-list --max-count=1 --ignore-missing $2 --not --remotes --tags $recorded)
  elif [ -d "$folder" ]; then ls -A "./$folder"; fi | { ! grep -q . || printf '%s\\n' "$folder"; }
done`;

/** Why the work must not leave the worktree as it is. These checks cost more than `findWork`, so only a save makes them. */
export async function findSaveBlocker(store: DataFolder, worktree: Worktree): Promise<Doubt | undefined> {
  const { firstHead } = worktree;
  const { after } = workOf(worktree);
  if (after === firstHead) return undefined;
  const leaked = await findSetUpFiles(store, worktree, after);
  if (leaked.length > 0)
    return {
      what: `The work holds ${shorten(leaked.join(", "), 300)}, which the set-up command wrote and which may be secret`,
      remedy: `Delete any copy, and take it out of the commits, for example with \`git reset ${firstHead.slice(0, 12)}\``,
    };
  const committed = await findSetUpLines(store, worktree);
  if (committed.length > 0)
    return {
      what: `Commits hold lines that the set-up command wrote in ${named(committed)}, which may be secret`,
      remedy: `Run \`git reset ${firstHead.slice(0, 12)}\`, and the rest is saved without them. If they belong to the work, give the file \`keep-set-up\` in .gitattributes`,
    };
  const marked = await findConflictMarkers(store, worktree);
  if (marked.length > 0)
    return {
      what: `There are conflict markers in ${marked.join(", ")}`,
      remedy:
        "Resolve the conflicts. If a file is meant to show markers, give it `conflict-marker-size=32` in .gitattributes",
    };
  return undefined;
}

/** Git starts this folder when a ref first moves. */
const hasMovedRefs = (root: string) => existsSync(join(root, ".git/logs"));

async function findSetUpFiles(store: DataFolder, worktree: Worktree, work: string): Promise<string[]> {
  const setUp = setUpFilesOf(worktree);
  const { created, blobs } = setUp;
  if (created.length + Object.keys(blobs).length === 0) return [];
  const range = [work, `^${worktree.firstHead}`, `^${workOf(worktree).before}`];
  const objects = await git(
    inSnapshots(store, worktree),
    "rev-list",
    "--objects",
    "--missing=allow-any",
    ...range,
  );
  const isSetUps = wasCreatedBy({ ...setUp, created: created.map(readable) });
  const found = objects.split("\n").flatMap((line) => {
    const [id = "", path] = line.split(/ (.*)/);
    return path && (isSetUps(path) || Object.hasOwn(blobs, id)) ? path : [];
  });
  return [...new Set(found)];
}

/** Its arguments are, in threes, a path and its blobs before and after the set-up. It prints the number of each find. */
const searchCommits = `${withScratch}
count=0
while [ $# -gt 0 ]; do
  commits=$(git --literal-pathspecs rev-list --full-history $RANGE -- "$1")
  if [ -n "$commits" ] && ! git check-attr keep-set-up -- "$1" | grep -q ': set$'; then
    for known in $2 "$BASE:$1"; do git cat-file blob "$known" || :; echo; done > "$scratch/known"
    git cat-file blob $3 | grep -a '[[:alnum:]]' | grep -avFxf "$scratch/known" > "$scratch/lines" || :
    for commit in $commits; do git cat-file blob "$commit:$1" || :; echo; done | { ! grep -qFxf "$scratch/lines" || echo $count; }
  fi
  shift 3
  count=$((count + 1))
done`;

/** A snapshot leaves out what the set-up added to a tracked file. A step's own commit may not, once the mark is gone. */
async function findSetUpLines(store: DataFolder, worktree: Worktree): Promise<RawPath[]> {
  const files = Object.entries(setUpFilesOf(worktree).changed).filter(([, file]) => file.after);
  if (files.length === 0) return [];
  const { before, after } = workOf(worktree);
  const { head } = await readCommit(store, worktree, after);
  const known = [worktree.firstHead, before, worktree.saved].flatMap((commit) =>
    commit ? `^${commit}` : [],
  );
  const env = { RANGE: [head, ...known].join(" "), BASE: before };
  const args = files.flatMap(([path, file]) => [readable(path), file.before.replace(/.* /, ""), file.after]);
  const found = (await gitScript(inFiles(store, worktree, { env }), searchCommits, ...args)).split("\n");
  return files.flatMap(([path], index) => (found.includes(String(index)) ? path : []));
}

const leaveOut = { label: "Save without it" };

/** What steps made that no commit of this repository can hold. With `--all`, a submodule's other branches count too. */
export async function findLeftOut(
  store: DataFolder,
  worktree: Worktree,
  { status, mixed }: Files,
  revisions: "HEAD" | "--all" = "HEAD",
): Promise<Doubt | undefined> {
  const isSetUps = wasCreatedBy(setUpFilesOf(worktree));
  const inner = status.untracked.filter((path) => path.endsWith("/") && !isSetUps(path));
  const dirty = status.changes
    .filter(({ submodule }) => /^S.(M.|.U)/.test(submodule))
    .map(({ path }) => readable(path));
  const isUntouched = status.head === worktree.firstHead && status.changes.length === 0;
  if (existsSync(join(worktree.root, ".gitmodules")) || !isUntouched) {
    const found = await gitScript(inFiles(store, worktree), findSubmoduleWork, worktree.firstHead, revisions);
    dirty.push(...found.split("\n").filter(Boolean));
  }
  const { hidden, reserved, unreadable } = await findUnseenWork(store, worktree, status);
  const found = [
    inner.length > 0 && {
      what: `${named(inner)} is a repository of its own, so git cannot save its files`,
      remedy: "Delete the `.git` in it to keep its files, or move it away",
    },
    dirty.length > 0 && {
      what: `The work in ${[...new Set(dirty)].join(", ")} belongs to another repository, and is only in this worktree`,
      remedy:
        "In a submodule, commit and push it from that folder. To keep another repository's files, run `git rm --cached` on its folder and delete the `.git` in it",
    },
    mixed.length > 0 && {
      what: `A step changed the same lines of ${named(mixed)} as the set-up command, whose changes are never saved`,
      remedy:
        "If the whole file belongs to the work, give it `keep-set-up` in .gitattributes, run `git update-index --no-assume-unchanged` on it and commit it",
    },
    unreadable.length > 0 && {
      what: `Git has no permission to read ${named(unreadable)}`,
      remedy: "Run `chmod -R u+rX` on what it cannot read",
    },
    hidden.length > 0 && {
      what: `Changes to ${named(hidden)} are hidden from git`,
      remedy:
        "To keep hidden changes, run `git update-index --no-assume-unchanged` and then `git update-index --no-skip-worktree` on the files",
    },
    reserved.length > 0 && {
      what: `Git cannot save ${named(reserved)}, because it reserves that name`,
      remedy: "Rename it to keep it",
    },
  ].filter((each) => each !== false);
  if (found.length === 0) return undefined;
  // The choice leaves all of it out, so the card names all of it.
  const all = (part: "what" | "remedy") => found.map((each) => each[part]).join(". ");
  return { what: all("what"), remedy: all("remedy"), choice: leaveOut };
}

const findSideWork = `
git rev-list --max-count=1 --ignore-missing --branches --glob='refs/stas[h]' HEAD --stdin`;

/** Whether the worktree's stash or other branches hold commits that are neither in `kept` nor in the project. */
export async function hasSideWork(store: DataFolder, worktree: Worktree, kept: string): Promise<boolean> {
  if (!hasMovedRefs(worktree.root)) return false;
  const inProject = [...shownRefs(worktree).values()].map(({ commit }) => commit);
  const input = [kept, workOf(worktree).before, ...inProject].map((commit) => `^${commit}\n`).join("");
  const env = { GIT_ALTERNATE_OBJECT_DIRECTORIES: join(worktree.snapshotDir, "objects") };
  return Boolean(await gitScript(inFiles(store, worktree, { input, env }), findSideWork));
}

/** What a saved worktree holds that is no part of the work, though a person may expect it there. */
export async function describeLeftovers(store: DataFolder, worktree: Worktree): Promise<string[]> {
  const { root, saved, start } = worktree;
  const { at, created } = setUpFilesOf(worktree);
  const edited = created.filter(
    (path) => at > 0 && !path.endsWith("/") && (statOf(root, path)?.ctimeMs ?? 0) > at + 1,
  );
  const notes = [];
  if (edited.length > 0)
    notes.push(`Changes to ${named(edited)} were not saved, because the set-up command made those files.`);
  if (await hasSideWork(store, worktree, saved ?? start))
    notes.push(
      `The stash or another branch holds changes that are not part of the work. They stay in ${root}.`,
    );
  return notes;
}
