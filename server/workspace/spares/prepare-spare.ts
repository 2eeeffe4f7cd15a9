import { randomBytes } from "node:crypto";
import { writeFileSync } from "node:fs";
import { basename, join, relative } from "node:path";
import type { Boundary } from "../../processes/boundary.ts";
import { isTelemetry } from "../../processes/network/host-rules.ts";
import type { Store } from "../../store/store.ts";
import { bytesIn } from "../disk-use.ts";
import type { Repository } from "../git/find-repository.ts";
import { gitScript } from "../git/git.ts";
import { mirrorOf } from "../git/mirror.ts";
import { createSnapshotDir } from "../snapshots.ts";
import { inFiles, type Worktree } from "../workspace.ts";
import { checkOutWorktree, freeFolder } from "../worktrees/check-out-worktree.ts";
import { setUp } from "../worktrees/set-up.ts";
import { BEGUN, isIntact } from "./claim-spare.ts";
import { findWatched, type Inputs, keyOf, type SetUpRequest } from "./set-up-inputs.ts";
import { dropSpare, holdSpare, offerSpare, recordFolder, SPARE_BRANCH, type Spare } from "./spares.ts";

/** No row has this id, so what the worktree's code would store stays in memory. */
const NO_FLOW_RUN = -1;

/** Git reads every file that is as new as the index again and again, until it writes the index in a later second. */
const settleIndex = "sleep 1; git update-index -q --refresh || :; git update-index --force-write-index";

export type SpareOrder = SetUpRequest & {
  repository: Repository;
  commit: string;
  inputs: Inputs;
  signal: AbortSignal;
};

/** Checks out and sets up a worktree that no flow run has yet. Throws if the set-up cannot be done ahead of time. */
export async function prepareSpare(store: Store, order: SpareOrder): Promise<Spare> {
  const { project, repository, commit, inputs, signal } = order;
  const root = freeFolder(store, `${basename(repository.root)}-${randomBytes(4).toString("hex")}`);
  holdSpare(store, root);
  try {
    const preparedAt = Date.now();
    writeFileSync(join(recordFolder(store, root), BEGUN), "");
    const worktree = {
      flowRunId: NO_FLOW_RUN,
      kind: "worktree",
      root,
      path: join(root, relative(repository.root, project.path)),
      gitDir: repository.gitDir,
      mirror: mirrorOf(store.dataDir, repository.gitDir),
      snapshotDir: join(recordFolder(store, root), "snapshots"),
      branch: SPARE_BRANCH,
      start: commit,
      firstHead: commit,
    } as Worktree;
    createSnapshotDir(worktree, repository.objectFormat);
    const watched = await findWatched(store, worktree, inputs);
    const key = keyOf(inputs, watched);
    await checkOutWorktree(store, worktree, repository, signal);
    await setUpAlone(store, order, worktree);
    await gitScript(inFiles(store, worktree, { signal }), settleIndex);
    if (!isIntact({ root, commit })) throw new Error("The set-up command commits, or changes the branch.");

    const { setUpFiles } = worktree;
    const bytes = await bytesIn([root]);
    const spare = { projectPath: project.path, root, commit, watched, key, setUpFiles, bytes, preparedAt };
    offerSpare(store, spare);
    return spare;
  } catch (error) {
    await dropSpare(store, root);
    throw error;
  }
}

/** A flow run could be asked for a host that its set-up is refused, so a spare must not go without it. */
async function setUpAlone(store: Store, order: SpareOrder, worktree: Worktree): Promise<void> {
  const refused: string[] = [];
  const alone: Partial<Boundary> = { onRefused: (host) => void (isTelemetry(host) || refused.push(host)) };
  const limits = async () => [...((await order.limits?.()) ?? []), alone];
  await setUp(store, { ...order, limits, log() {} }, worktree);
  if (refused.length > 0) throw new Error(`The set-up command connects to ${refused[0]}.`);
}
