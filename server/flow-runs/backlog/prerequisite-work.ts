import { Refusal } from "../../errors.ts";
import type { Core } from "../../store/core.ts";
import type { FlowRunHead } from "../../store/flow-run.ts";
import { hasUnmergedWork } from "../../workspace/workspace.ts";
import type { PrerequisiteWork } from "../../workspace/workspace-request.ts";
import { describeLost, readPrerequisites } from "./prerequisites.ts";

/** The commits that a flow run is to start from. A prerequisite in another project, or with no branch, has none. */
export async function prerequisiteWork(core: Core, dependent: FlowRunHead): Promise<PrerequisiteWork[]> {
  const prerequisites = await readPrerequisites(core, dependent.state.after);
  const lost = prerequisites.filter(({ standing }) => standing === "lost");
  if (lost.length > 0) throw new Refusal("conflict", describeLost(lost));
  const works: PrerequisiteWork[] = [];
  for (const { id, head, standing } of prerequisites) {
    if (head.projectId !== dependent.projectId) continue;
    // A follow-up takes the workspace over with its first step.
    const workspace = await core.db.prisma.workspace.findFirst({
      where: { flowRunId: { in: [head.id, ...(head.state.follows?.earlier ?? [])] }, kind: "worktree" },
      orderBy: { flowRunId: "desc" },
    });
    const commit = standing === "ready" ? head.state.ready?.commit : workspace?.saved;
    if (!workspace || !commit) continue;
    const merged = hasUnmergedWork(workspace) ? null : workspace.merged;
    works.push({ id, commit, baseBranch: workspace.baseBranch, merged });
  }
  return works;
}
