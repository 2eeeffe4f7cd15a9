import { Refusal } from "../errors.ts";
import { runnableFlow } from "../flow-runs/start-flow-run.ts";
import { findProject } from "../projects/projects.ts";
import type { Core } from "../store/core.ts";

/** What became of a schedule's slot, or of a call to a webhook. */
export type Firing = {
  at: string;
  outcome: "started" | "skipped" | "failed";
  flow_run_id: number | null;
  reason: string | null;
};

export function firing(
  outcome: Firing["outcome"],
  flow_run_id: number | null,
  reason: string | null = null,
): Firing {
  return { at: new Date().toISOString(), outcome, flow_run_id, reason };
}

export function readFiring(stored: string | null): Firing | null {
  return JSON.parse(stored ?? "null");
}

/** The flow that a trigger starts, as its file stands now. */
export async function targetOf(core: Core, project: number | string | undefined, flow: string) {
  const found = await findProject(core, project);
  return { projectId: found.id, runnable: runnableFlow(core, found, flow) };
}

/** A trigger stays paused while its project is removed. */
export async function requireProject({ db }: Core, id: number): Promise<void> {
  const project = await db.prisma.project.findUnique({ where: { id } });
  if (!project?.removedAt) return;
  throw new Refusal(
    "conflict",
    `Its project, ${project.name}, was removed. Add the folder again, or choose another project.`,
  );
}
