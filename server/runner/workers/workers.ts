import { Refusal } from "../../errors.ts";
import { takesProject } from "../../flow-runs/missing-workers.ts";
import { findProject, listProjects } from "../../projects/projects.ts";
import type { Core } from "../../store/core.ts";
import { IS_OPEN } from "../../store/flow-run.ts";

export type WorkerChange = { labels?: string[]; concurrency?: number | null; draining?: boolean };

/** How many flow runs that have not ended each worker holds. */
async function heldCounts({ db }: Core): Promise<Map<number, number>> {
  const rows = await db.prisma.$queryRawUnsafe<{ workerId: number; held: bigint }[]>(`
    SELECT "workerId", COUNT(*) AS "held" FROM "FlowRun" JOIN "Placement" ON "flowRunId" = "id"
    WHERE ${IS_OPEN} GROUP BY "workerId"`);
  return new Map(rows.map(({ workerId, held }) => [workerId, Number(held)]));
}

export async function listWorkers(core: Core) {
  const { prisma, dialect } = core.db;
  const [workers, held, projects, wanted] = await Promise.all([
    prisma.worker.findMany({ orderBy: [{ state: "asc" }, { name: "asc" }, { id: "asc" }] }),
    heldCounts(core),
    listProjects(core),
    prisma.projectLabels.findMany(),
  ]);
  return {
    database: dialect,
    items: workers.map(({ id, name, state, labels, concurrency, draining, slots, running, beatAt }) => ({
      id,
      name,
      state: state as "live" | "stopped" | "lost",
      labels: JSON.parse(labels) as string[],
      concurrency,
      draining,
      slots,
      running: state === "live" ? Math.min(running, slots) : 0,
      flow_runs: held.get(id) ?? 0,
      seen_at: beatAt.toISOString(),
    })),
    projects: projects.map(({ id, name }) => {
      const labels = wanted.find(({ projectId }) => projectId === id)?.labels ?? "[]";
      const takers = workers.filter((worker) => takesProject(worker, id, labels));
      return {
        id,
        name,
        labels: JSON.parse(labels) as string[],
        workers: takers.map((worker) => worker.name),
      };
    }),
  };
}

async function findWorker({ db }: Core, id: number) {
  const worker = await db.prisma.worker.findUnique({ where: { id } });
  if (!worker) throw new Refusal("not_found", `There is no worker ${id}.`);
  return worker;
}

export async function changeWorker(
  core: Core,
  id: number,
  { labels, ...change }: WorkerChange,
): Promise<string> {
  const { name } = await findWorker(core, id);
  await core.db.prisma.worker.update({
    where: { id },
    data: { ...change, labels: labels && JSON.stringify(labels) },
  });
  core.signals.publish({ type: "workers" });
  return name;
}

/** Only for a worker that no flow run waits for: if it came back, it would no longer own its flow runs. */
export async function forgetWorker(core: Core, id: number): Promise<string> {
  const { name } = await findWorker(core, id);
  if ((await heldCounts(core)).has(id))
    throw new Refusal("conflict", `${name} still holds flow runs. Let them end or move, or stop them.`);
  const { count } = await core.db.prisma.worker.deleteMany({ where: { id, settled: true } });
  if (count === 0) throw new Refusal("conflict", `${name} is running, or has only just gone. Stop it first.`);
  return name;
}

export async function requireLabels(core: Core, project: number | string, wanted: string[]): Promise<string> {
  const { id: projectId, name } = await findProject(core, project);
  const labels = JSON.stringify(wanted);
  await core.db.prisma.projectLabels.upsert({
    where: { projectId },
    create: { projectId, labels },
    update: { labels },
  });
  core.signals.publish({ type: "workers" });
  return name;
}
