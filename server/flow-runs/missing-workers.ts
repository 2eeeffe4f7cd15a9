import type { Core } from "../store/core.ts";
import { type FlowRunHead, laneOf, topIdOf } from "../store/flow-run.ts";

type Worker = { state: string; draining: boolean; labels: string; projects: string };

/** Both lists are JSON, as they are stored. */
export function hasLabels(worker: { labels: string }, wanted: string | null | undefined): boolean {
  const has: string[] = JSON.parse(worker.labels);
  return (JSON.parse(wanted ?? "[]") as string[]).every((label) => has.includes(label));
}

/** Whether the worker takes new flow runs of a project that asks for these labels. */
export function takesProject(worker: Worker, projectId: number, wanted: string | undefined): boolean {
  const isReady = worker.state === "live" && !worker.draining;
  return isReady && hasLabels(worker, wanted) && JSON.parse(worker.projects).includes(projectId);
}

/** For each of these flow runs that is queued with no worker to take it, the reason. */
export async function missingWorkers({ db }: Core, heads: FlowRunHead[]): Promise<Map<number, string>> {
  const queued = heads.filter(({ state }) => laneOf(state) === "queued" && state.run?.phase === "queued");
  if (db.dialect === "sqlite" || queued.length === 0) return new Map();
  const [workers, placements, labels] = await Promise.all([
    db.prisma.worker.findMany(),
    db.prisma.placement.findMany({ where: { flowRunId: { in: queued.map(topIdOf) } } }),
    db.prisma.projectLabels.findMany(),
  ]);
  function reasonFor(head: FlowRunHead): string | undefined {
    const holderId = placements.find(({ flowRunId }) => flowRunId === topIdOf(head))?.workerId;
    const holder = workers.find(({ id }) => id === holderId);
    if (holder?.state === "live") return undefined;
    if (holder) return `Its files are on the worker ${holder.name}, which is not running.`;
    const wanted = labels.find(({ projectId }) => projectId === head.projectId)?.labels;
    if (workers.some((worker) => takesProject(worker, head.projectId, wanted))) return undefined;
    const needs = [
      "the project's folder",
      ...JSON.parse(wanted ?? "[]").map((label: string) => `the label ${label}`),
    ];
    return `No worker can take it. It needs a running worker that is not draining and has ${new Intl.ListFormat("en").format(needs)}.`;
  }
  const reasons = new Map<number, string>();
  for (const head of queued) {
    const reason = reasonFor(head);
    if (reason) reasons.set(head.id, reason);
  }
  return reasons;
}
