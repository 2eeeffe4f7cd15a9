import { existsSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { messageOf } from "../errors.ts";
import { isWithin } from "../processes/paths.ts";
import type { DataFolder } from "../settings/settings.ts";
import { readBriefHistories } from "../store/read-flow-runs.ts";
import type { Store } from "../store/store.ts";
import { objectFormatOf } from "./git/git.ts";
import { namesIn } from "./git/link-objects.ts";
import { mirrorOf, syncMirror } from "./git/mirror.ts";
import { migrateWorkspace } from "./migrate-workspace.ts";
import { createSnapshotDir, snapshotDirOf } from "./snapshots.ts";
import { findWorkspace, isInGit, isPresent, updateWorkspace, type Workspace } from "./workspace.ts";
import { moveWorktree } from "./worktrees/move-worktree.ts";

/** As a process starts: readies the workspaces that the first release or a restore left in its data folder. */
export async function adoptWorkspaces(store: Store): Promise<void> {
  const dataDir = realpathSync(store.dataDir);
  const old = await store.db.prisma.workspace.findMany({
    where: { gitDir: { not: null }, snapshotDir: null },
  });
  const rows = old.filter(
    ({ kind, root }) => root && (kind === "project" ? existsSync(root) : isWithin(root, dataDir)),
  );
  if (rows.length > 0)
    store.logger.info({ count: rows.length }, "Giving each stored flow run a repository of its own");
  for (const name of await namesIn(join(dataDir, "snapshots"))) {
    const row =
      /^\d+$/.test(name) && isRestored(store, Number(name)) && (await findWorkspace(store, Number(name)));
    if (row && isInGit(row)) rows.push(row);
  }
  for (const row of rows) {
    await adoptWorkspace(store, row).catch((error) =>
      store.logger.warn(
        { flowRunId: row.flowRunId, reason: messageOf(error) },
        "Could not convert a stored workspace",
      ),
    );
  }
}

/** Does nothing to a workspace that this version made here. */
export async function adoptWorkspace(store: Store, workspace: Workspace): Promise<void> {
  const { flowRunId, gitDir } = workspace;
  if (gitDir === null) return;
  if (!isInGit(workspace))
    return migrateWorkspace(store, workspace, await snapshotsInHistory(store, flowRunId));
  if (!isRestored(store, flowRunId)) return;
  const here = {
    gitDir,
    mirror: mirrorOf(store.dataDir, gitDir),
    snapshotDir: snapshotDirOf(store.dataDir, flowRunId),
  };
  await syncMirror(store, here, { force: true });
  await updateWorkspace(store, workspace, here);
  const isHere = isPresent(workspace) && isWithin(workspace.root, realpathSync(store.dataDir));
  if (workspace.kind === "worktree" && workspace.stage !== "removed" && !isHere)
    await moveWorktree(store, workspace);
  else createSnapshotDir(here, objectFormatOf(workspace.base));
}

/** A backup holds a snapshot repository's objects and refs, but nothing that names a path. */
function isRestored({ dataDir }: DataFolder, flowRunId: number): boolean {
  const folder = snapshotDirOf(dataDir, flowRunId);
  return existsSync(join(folder, "refs")) && !existsSync(join(folder, "config"));
}

/** Children that share their parent's workspace keep its snapshots in their own histories. */
async function snapshotsInHistory(store: Store, flowRunId: number): Promise<string[]> {
  const { prisma } = store.db;
  const [history = []] = await readBriefHistories(prisma, { flowRunId });
  const found = history.flatMap((event) =>
    event.type === "run_ended" && event.changes ? [event.changes.before, event.changes.after] : [],
  );
  for (const { id } of await prisma.flowRun.findMany({
    where: { parentId: flowRunId },
    select: { id: true },
  }))
    if (!(await findWorkspace(store, id))) found.push(...(await snapshotsInHistory(store, id)));
  return found;
}
