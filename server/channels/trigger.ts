import type { Actor } from "../engine/events.ts";
import { Refusal } from "../errors.ts";
import { readAfterAdvancing } from "../flow-runs/backlog/advance-backlog.ts";
import { beginFlowRun, runnableFlow, turnIn } from "../flow-runs/start-flow-run.ts";
import type { Json } from "../flows/json.ts";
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

/** The flow that a schedule, a webhook or a chat message starts, as its file stands now. */
export async function targetOf(core: Core, project: number | string | undefined, flow: string) {
  const found = await findProject(core, project);
  return { project: found, runnable: runnableFlow(core, found, flow) };
}

/** It waits its turn if the project has a limit. A second start with the same key returns the first one's flow run. */
export async function startTarget(
  core: Core,
  { project, runnable }: Awaited<ReturnType<typeof targetOf>>,
  { args, key }: { args: Record<string, Json>; key: string | undefined },
  actor: Actor,
) {
  const backlog = turnIn(project, runnable.flow);
  const beginning = { projectId: project.id, runnable, input: { args, backlog }, key };
  const flowRun = await beginFlowRun(core, beginning, actor);
  return backlog ? readAfterAdvancing(core, flowRun.id) : flowRun;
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
