import { existsSync, realpathSync, statfsSync } from "node:fs";
import { type AuditActor, recordAudit } from "../auth/audit.ts";
import { isWithin } from "../processes/paths.ts";
import { cacheOf } from "../projects/project-access.ts";
import type { Project } from "../projects/projects.ts";
import { openLanes } from "../store/flow-run.ts";
import type { Store } from "../store/store.ts";
import { formatBytes } from "../text/format-bytes.ts";
import { bytesIn } from "../workspace/disk-use.ts";
import { listSpares, removeAbandonedSpares, removeSpares } from "../workspace/spares/spares.ts";
import { removeFolder } from "../workspace/worktrees/remove-worktree.ts";
import { cleanWorktrees } from "./clean-worktrees.ts";
import { compactMirrors } from "./expire-snapshots.ts";

type Row = {
  flowRunId: number | bigint;
  kind: string;
  root: string | null;
  snapshotDir: string | null;
  lane: string;
};

/** The workspaces of a project's flow runs, with only the folders that are in this data folder. */
async function foldersOf(store: Store, { id }: Project) {
  const dataDir = realpathSync(store.dataDir);
  const isHere = (folder: string | null): folder is string =>
    folder !== null && isWithin(folder, dataDir) && existsSync(folder);
  const rows = await store.db.prisma.$queryRaw<Row[]>`
    SELECT "flowRunId", "kind", "root", "snapshotDir", "lane" FROM "Workspace" JOIN "FlowRun" ON "flowRunId" = "id"
    WHERE "projectId" = ${id}`;
  const worktrees = rows.filter(({ kind, root }) => kind === "worktree" && isHere(root));
  const { ended = [], open = [] } = Object.groupBy(worktrees, ({ lane }) =>
    lane === "ended" ? "ended" : "open",
  );
  return { open, ended, snapshots: rows.map(({ snapshotDir }) => snapshotDir).filter(isHere) };
}

async function measure(store: Store, project: Project) {
  const { open, ended, snapshots } = await foldersOf(store, project);
  const use = async (folders: string[]) => ({ count: folders.length, bytes: await bytesIn(folders) });
  const roots = (rows: { root: string | null }[]) => rows.flatMap(({ root }) => root ?? []);
  const parts = {
    open_worktrees: await use(roots(open)),
    ended_worktrees: await use(roots(ended)),
    spare_worktrees: await use(roots(listSpares(store, project.path))),
    snapshots: await use(snapshots),
    caches: { bytes: await bytesIn([cacheOf(store, project)]) },
  };
  const bytes = Object.values(parts).reduce((sum, part) => sum + part.bytes, 0);
  return { project_id: project.id, project: project.name, bytes, ...parts };
}

/** What each project takes in this machine's data folder. A removed project is listed while it takes any. */
export async function diskUse(store: Store, only?: Project) {
  const items = [];
  for (const project of await projectsOr(store, only)) {
    const use = await measure(store, project);
    if (!project.removedAt || use.bytes > 0) items.push(use);
  }
  const { bavail, bsize } = statfsSync(store.dataDir);
  return { items, free_bytes: bavail * bsize };
}

export type DiskUse = Awaited<ReturnType<typeof diskUse>>;

function projectsOr({ db }: Store, only: Project | undefined) {
  return only ? [only] : db.prisma.project.findMany({ orderBy: { id: "asc" } });
}

/**
 * Frees all that can be made again: spares, the worktrees of ended flow runs whose work is on their branch, and the
 * package caches of projects that have no open flow run. `kept` are the ended flow runs whose worktrees hold more.
 */
export async function clean(store: Store, actor: AuditActor, only?: Project) {
  const total = async () => (await diskUse(store, only)).items.reduce((sum, { bytes }) => sum + bytes, 0);
  const before = await total();
  const removed = await cleanWorktrees(store, Date.now(), undefined, { days: 0, projectId: only?.id });
  await removeSpares(store, listSpares(store, only?.path));
  await removeAbandonedSpares(store);
  const kept: number[] = [];
  for (const project of await projectsOr(store, only)) {
    const { ended } = await foldersOf(store, project);
    kept.push(...ended.map(({ flowRunId }) => Number(flowRunId)));
    // What is installed in a worktree may point into the cache, as Poetry's environments do.
    const where = { projectId: project.id, lane: { in: [...openLanes] } };
    if ((await store.db.prisma.flowRun.count({ where })) === 0) await removeFolder(cacheOf(store, project));
  }
  await compactMirrors(store);
  const freed = Math.max(0, before - (await total()));
  await recordAudit(store, actor, "disk_cleaned", `${only?.name ?? "all projects"}: ${formatBytes(freed)}`);
  return { freed_bytes: freed, removed, kept };
}
