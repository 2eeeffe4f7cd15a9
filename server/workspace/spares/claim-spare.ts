import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { realPath, textOf } from "../../processes/paths.ts";
import type { Store } from "../../store/store.ts";
import { packedRefs } from "../git/create-repository.ts";
import type { ProjectRefs } from "../git/mirror.ts";
import { writeInto } from "../git/small-files.ts";
import { changedSince, type Inputs, keyOf } from "./set-up-inputs.ts";
import { hasExpired, listSpares, recordFolder, SPARE_BRANCH, type Spare, takeSpare } from "./spares.ts";

/** In a spare's record: a file that was written before its set-up began. */
export const BEGUN = "begun";

/** Those of the spares that a new worktree at `commit` would be no different from. */
export async function freshSpares(
  store: Store,
  spares: Spare[],
  commit: string,
  inputs: Inputs,
): Promise<Spare[]> {
  const [newest] = spares.filter((spare) => spare.commit === commit);
  if (!newest || newest.key !== keyOf(inputs, newest.watched)) return [];
  const alike = spares.filter(
    (spare) => spare.commit === commit && spare.key === newest.key && !hasExpired(spare),
  );
  // What has not changed since the oldest began has not changed for any of them.
  const oldest = alike.findLast(({ root }) => existsSync(join(recordFolder(store, root), BEGUN)));
  if (!oldest) return [];
  const marker = join(recordFolder(store, oldest.root), BEGUN);
  const changed = await changedSince(store, newest.watched, marker);
  // Another start may have taken that spare, and its marker with it.
  if (!existsSync(marker)) return freshSpares(store, listSpares(store, newest.projectPath), commit, inputs);
  return changed ? [] : alike;
}

/** Takes a fresh spare, and puts it on the flow run's branch. The caller must then call `dropSpare`. */
export async function claimSpare(
  store: Store,
  spares: Spare[],
  wanted: { commit: string; branch: string; refs: ProjectRefs },
  inputs: Inputs,
): Promise<Spare | undefined> {
  const fresh = await freshSpares(store, spares, wanted.commit, inputs);
  const spare = fresh.find((each) => isIntact(each) && takeSpare(store, each));
  if (!spare) return undefined;

  const gitDir = join(spare.root, ".git");
  const ref = `refs/heads/${wanted.branch}`;
  // The set-up could write here, so nothing is written through a name that is already there.
  for (const name of ["HEAD", "packed-refs", "refs/heads/needs-you", ref, `refs/heads/${SPARE_BRANCH}`])
    rmSync(join(gitDir, name), { recursive: true, force: true });
  writeInto(gitDir, {
    HEAD: `ref: ${ref}\n`,
    [ref]: `${wanted.commit}\n`,
    "packed-refs": packedRefs(wanted.refs, wanted.branch),
  });
  return spare;
}

/** Whether it is still there, on its branch and at its commit. */
export function isIntact({ root, commit }: Pick<Spare, "root" | "commit">): boolean {
  const ref = join(root, ".git/refs/heads", SPARE_BRANCH);
  const head = join(root, ".git/HEAD");
  return (
    [ref, head].every((file) => realPath(file) === file) &&
    textOf(ref) === `${commit}\n` &&
    textOf(head) === `ref: refs/heads/${SPARE_BRANCH}\n`
  );
}
