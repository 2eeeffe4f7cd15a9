import { realpath, stat } from "node:fs/promises";
import { basename } from "node:path";
import { Refusal } from "../errors.ts";
import type { Catalog } from "../flows/catalog.ts";
import type { Budget } from "../flows/flow.ts";
import type { Project } from "../store/generated/sqlite/client.ts";
import type { Store } from "../store/store.ts";

export type { Project };

export function listProjects({ db }: Store): Promise<Project[]> {
  return db.prisma.project.findMany({ where: { removedAt: null }, orderBy: { id: "asc" } });
}

/** By id or by name; with neither, the project that `serve` was started in. */
export async function findProject(
  core: Store & { defaultProjectId?: number | undefined },
  project?: number | string,
): Promise<Project> {
  const wanted = project ?? core.defaultProjectId;
  const projects = await listProjects(core);
  const found =
    projects.find(({ name }) => name === wanted) ?? projects.find(({ id }) => String(id) === String(wanted));
  if (found) return found;
  const known = projects.map(({ name }) => name).join(", ") || "none";
  throw new Refusal(
    "not_found",
    `${project === undefined ? "Name a project" : `There is no project "${project}"`}. Projects: ${known}.`,
  );
}

/** A flow run's project, which it keeps even if the project has been removed since. */
export async function projectOf(
  { db }: Store,
  flowRun: { projectId: number; name: string; state?: { args: Record<string, unknown> } },
): Promise<Project> {
  const project = await db.prisma.project.findUniqueOrThrow({ where: { id: flowRun.projectId } });
  // Only the demo's own flow runs may go without a sandbox, and not any other that is started in its project.
  return {
    ...project,
    demo: project.demo && (flowRun.name === "demo" || flowRun.state?.args._demo === true),
  };
}

export function catalogOf({ dataDir }: Store, project: Project): Catalog {
  return { projectDir: project.path, dataDir };
}

export async function realFolder(folder: string): Promise<string> {
  const path = await realpath(folder).catch(() => undefined);
  if (path && (await stat(path)).isDirectory()) return path;
  throw new Refusal("invalid", `${folder} is not a folder on the server.`);
}

/** `base`, or where a project has that name, `base` with a number. */
export async function freeName({ db }: Store, base: string): Promise<string> {
  let name = base;
  for (let number = 2; await db.prisma.project.count({ where: { name } }); number++)
    name = `${base}-${number}`;
  return name;
}

/** Adding a folder again gives the project that it already is, or was. */
export async function addProject(store: Store, folder: string, name?: string): Promise<Project> {
  const path = await realFolder(folder);
  return store.db.prisma.project.upsert({
    where: { path },
    create: { path, name: name ?? (await freeName(store, basename(path) || "root")) },
    update: { name, removedAt: null },
  });
}

export function dailyBudget(project: Project): Budget | null {
  return project.budget ? JSON.parse(project.budget) : null;
}
