import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { realPath, textOf } from "../../processes/paths.ts";
import type { DataFolder } from "../../settings/settings.ts";
import { packedRefs } from "../git/create-repository.ts";
import type { ProjectRefs } from "../git/mirror.ts";
import { writeInto } from "../git/small-files.ts";
import { changedSince, type Inputs, keyOf } from "./set-up-inputs.ts";
import { hasExpired, listSpares, recordFolder, SPARE_BRANCH, type Spare, takeSpare } from "./spares.ts";

/** In a spare's record: a file that was written before its set-up began. */
export const BEGUN = "begun";

/** The project's newest spares, unless a file has changed in the folders that their set-up read. */
export async function untouchedSpares(store: DataFolder, projectPath: string): Promise<Spare[]> {
  const all = listSpares(store, projectPath);
  const alike = all.filter((spare) => spare.key === all[0]?.key && !hasExpired(spare));
  // What has not changed since the oldest began has not changed for any of them.
  const oldest = alike.findLast(({ root }) => existsSync(join(recordFolder(store, root), BEGUN)));
  if (!oldest) return [];
  const marker = join(recordFolder(store, oldest.root), BEGUN);
  const changed = await changedSince(store, oldest.watched, marker);
  // Another start may have taken that spare, and its marker with it.
  if (!existsSync(marker)) return untouchedSpares(store, projectPath);
  return changed ? [] : alike;
}

/** Those of the `untouched` spares that a new worktree at `commit` would be no different from. */
export function freshSpares(untouched: Spare[], commit: string, inputs: Inputs): Spare[] {
  const key = keyOf(inputs, untouched[0]?.watched ?? []);
  return untouched.filter((spare) => spare.commit === commit && spare.key === key);
}

/** Takes one of the fresh spares, and puts it on the flow run's branch. The caller must then call `dropSpare`. */
export function claimSpare(
  store: DataFolder,
  fresh: Spare[],
  wanted: { commit: string; branch: string; refs: ProjectRefs },
): Spare | undefined {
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
