import { hasEnded } from "../engine/state.ts";
import { readPrerequisites } from "../flow-runs/backlog/prerequisites.ts";
import { Blocked, type OperationContext, StillWaiting } from "../flow-runs/operation.ts";
import { storedWorkspaceOf } from "../flow-runs/workspaces.ts";
import type { Core } from "../store/core.ts";
import { type FlowRunHead, topIdOf } from "../store/flow-run.ts";
import { gitScript } from "../workspace/git/git.ts";
import { hasUnmergedWork, inProject, isWorktree, type Worktree } from "../workspace/workspace.ts";

/** A merge by hand causes no event, so it is polled for. */
const LOOK_AGAIN_MS = 15 * 60_000;

/** The flow runs that this work builds on, directly or not. */
export async function prerequisitesOf(core: Core, flowRun: FlowRunHead): Promise<number[]> {
  const { state } = await core.flowRuns.head(topIdOf(flowRun));
  const ids = new Set(state.after);
  for (const id of ids) for (const more of (await core.flowRuns.head(id)).state.after ?? []) ids.add(more);
  return [...ids];
}

/** Where a flow run's work stands, its follow-ups included. `lost` work was given up before it was merged. */
export async function standingOfWork(core: Core, id: number) {
  const [prerequisite] = await readPrerequisites(core, [id]);
  const last = prerequisite?.head ?? (await core.flowRuns.head(id));
  const workspace = await storedWorkspaceOf(core, last);
  const { status } = last.state;
  if (workspace?.merged && !hasUnmergedWork(workspace)) return { standing: "merged" } as const;
  if (!hasEnded(last.state)) return { standing: "open" } as const;
  if (!isWorktree(workspace) || !hasUnmergedWork(workspace)) return { standing: "merged" } as const;
  const isLost = workspace.pullStatus === "closed" || (status !== "done" && !workspace.pullDueAt);
  return { standing: isLost ? "lost" : "done", workspace, projectId: last.projectId } as const;
}

export async function arePrerequisitesMerged({ core, flowRun }: OperationContext): Promise<boolean> {
  for (const id of await prerequisitesOf(core, flowRun))
    if ((await standingOfWork(core, id)).standing !== "merged") return false;
  return true;
}

/** Returns once the work of every prerequisite is merged. `findBase` gives the commit that the base is at. */
export async function waitForPrerequisites(
  { core, flowRun }: OperationContext,
  findBase: () => Promise<string>,
): Promise<void> {
  for (const id of await prerequisitesOf(core, flowRun)) {
    const { standing, workspace, projectId } = await standingOfWork(core, id);
    if (standing === "merged") continue;
    if (workspace) {
      const base = projectId === flowRun.projectId ? await findBase() : `refs/heads/${workspace.baseBranch}`;
      if (await isIn(core, workspace, base)) continue;
    }
    if (standing === "lost")
      throw new Blocked(
        `This work builds on #${id}, which ended without being merged. Merge that one, and retry.`,
      );
    await core.db.prisma.mergeTurn.upsert({
      where: { flowRunId: flowRun.id },
      create: { flowRunId: flowRun.id, afterId: id },
      update: { afterId: id, base: null, holds: null },
    });
    const until = standing === "done" ? Date.now() + LOOK_AGAIN_MS : undefined;
    throw new StillWaiting({
      for: "prerequisite",
      reason: `Waits for #${id} to be merged.`,
      seen: standing,
      until,
    });
  }
}

/** Whether merging the work into `base` would change nothing, as after a squash. */
async function isIn(core: Core, workspace: Worktree, base: string): Promise<boolean> {
  const script = `[ "$(git merge-tree --write-tree "$1" $2)" != "$(git rev-parse "$1^{tree}")" ] || echo yes`;
  return (await gitScript(inProject(core, workspace), script, base, workspace.saved ?? "")) === "yes";
}
