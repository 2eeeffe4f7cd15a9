import { realpath, stat } from "node:fs/promises";
import { basename } from "node:path";
import { Refusal } from "../errors.ts";
import type { Catalog } from "../flows/catalog.ts";
import type { Project } from "../store/generated/sqlite/client.ts";
import type { Store } from "../store/store.ts";
import type { Core } from "./core.ts";

export type { Project };

export function listProjects({ db }: Store): Promise<Project[]> {
  return db.prisma.project.findMany({ where: { removedAt: null }, orderBy: { id: "asc" } });
}

/** By id or by name; with neither, the project that `serve` was started in. */
export async function findProject(core: Core, project?: number | string): Promise<Project> {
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
  flowRun: { projectId: number; name: string },
): Promise<Project> {
  const project = await db.prisma.project.findUniqueOrThrow({ where: { id: flowRun.projectId } });
  // Only the demo's own flow may run without a sandbox, and not any other that is started in its project.
  return { ...project, demo: project.demo && flowRun.name === "demo" };
}

export function catalogOf({ dataDir }: Store, project: Project): Catalog {
  return { projectDir: project.path, dataDir };
}

/** Adding a folder again gives the project that it already is. */
export async function addProject({ db }: Store, folder: string, name?: string): Promise<Project> {
  const path = await realpath(folder).catch(() => undefined);
  if (!path || !(await stat(path)).isDirectory())
    throw new Refusal("invalid", `${folder} is not a folder on the server.`);
  const others = await db.prisma.project.findMany({ where: { path: { not: path } }, select: { name: true } });
  const taken = new Set(others.map((other) => other.name));
  if (name !== undefined && taken.has(name))
    throw new Refusal("conflict", `Another project is named "${name}".`);
  const base = name ?? (basename(path) || "root");
  let free = base;
  for (let number = 2; taken.has(free); number++) free = `${base}-${number}`;
  return db.prisma.project.upsert({
    where: { path },
    create: { path, name: free },
    update: { name, removedAt: null },
  });
}
