import { existsSync } from "node:fs";
import { hostname } from "node:os";
import type { Core } from "../../store/core.ts";
import { IS_OPEN } from "../../store/flow-run.ts";
import { type GitWorkspace, isInGit, isPresent, type Workspace } from "../../workspace/workspace.ts";
import { canReach, moveWorktree } from "../../workspace/worktrees/move-worktree.ts";

/** The workspaces of a flow run and its children that are not on this machine. `host` is where it ran before. */
async function missingWorkspaces(core: Core, topId: number, host: string | null): Promise<Workspace[]> {
  const { prisma } = core.db;
  const earlier = (await core.flowRuns.head(topId)).state.follows?.earlier ?? [];
  const children = await prisma.flowRun.findMany({
    where: {
      id: { gt: topId },
      isolated: true,
      OR: [{ ancestors: `[${topId}]` }, { ancestors: { startsWith: `[${topId},` } }],
    },
    select: { id: true },
  });
  const workspaces = await prisma.workspace.findMany({
    where: {
      flowRunId: { in: [topId, ...earlier, ...children.map(({ id }) => id)] },
      stage: { notIn: ["removing", "removed"] },
    },
  });
  return workspaces.filter((each) => {
    // Every machine has the project's folder, but only that one has what the steps wrote there.
    if (each.kind !== "worktree") return host !== null && host !== hostname();
    return isInGit(each) && (each.stage === "reserved" ? !existsSync(each.root) : !isPresent(each));
  });
}

const canBeRebuilt = (each: Workspace): each is GitWorkspace => each.kind === "worktree" && isInGit(each);

/**
 * Returns whether the flow run can go on here. With `rebuild`, a worktree that is elsewhere is made again from its last
 * snapshot, when its next run opens it.
 */
export async function bringWork(
  store: Core,
  topId: number,
  { rebuild, host }: { rebuild: boolean; host: string | null },
): Promise<boolean> {
  const missing = await missingWorkspaces(store, topId, host);
  if (!rebuild || !missing.every(canBeRebuilt)) return missing.length === 0;
  for (const worktree of missing) if (!(await canReach(store, worktree))) return false;
  for (const worktree of missing) await moveWorktree(store, worktree);
  return true;
}

/** Gives up on the workspaces that are elsewhere, so that the next run gets a new one. Their files stay where they are. */
export async function dropWork(core: Core, topId: number, host: string | null): Promise<void> {
  const ids = (await missingWorkspaces(core, topId, host)).map(({ flowRunId }) => flowRunId);
  await core.db.prisma.workspace.deleteMany({ where: { flowRunId: { in: ids } } });
}

/** Flow runs that were moved over from SQLite have worktrees but no worker. Each goes to one that has its worktree. */
export async function adoptWork({ db: { prisma } }: Core, workerId: number): Promise<void> {
  const unplaced = await prisma.$queryRawUnsafe<{ flowRunId: number; root: string }[]>(`
    SELECT "flowRunId", "root" FROM "FlowRun" JOIN "Workspace" ON "flowRunId" = "id" LEFT JOIN "Placement" USING ("flowRunId")
    WHERE ${IS_OPEN} AND "parentId" IS NULL AND "kind" = 'worktree' AND "workerId" IS NULL`);
  for (const { flowRunId } of unplaced.filter(({ root }) => existsSync(root)))
    await prisma.$executeRaw`INSERT INTO "Placement" ("flowRunId", "workerId") VALUES (${flowRunId}, ${workerId}) ON CONFLICT DO NOTHING`;
}
