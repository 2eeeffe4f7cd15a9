import { join } from "node:path";
import { type Boundary, expandHome } from "../processes/boundary.ts";
import { isWithin, textOf } from "../processes/paths.ts";
import { registrySettings } from "../processes/tool-settings.ts";
import { type Access, accessSchema } from "../settings/access.ts";
import type { Store } from "../store/store.ts";
import { reserveFlows } from "../workspace/step-files.ts";
import { listProjects, type Project } from "./projects.ts";

export function accessOf({ access }: Pick<Project, "access">): Access {
  return accessSchema.parse(JSON.parse(access ?? "{}"));
}

/** Where its steps' package managers keep their caches. */
export function cacheOf({ dataDir }: Store, { id }: Project): string {
  return join(dataDir, "sandbox", "caches", String(id));
}

/** What all of a project's steps may reach besides their workspace, and the other projects, which they may not. */
export async function projectLimits(store: Store, project: Project): Promise<Partial<Boundary>[]> {
  const access = accessOf(project);
  const others = (await listProjects(store)).map(({ path }) => path).filter((path) => path !== project.path);
  // Hiding part of the project's own repository would look to git as if it had been deleted.
  const isNear = (path: string) => isWithin(path, project.path) || isWithin(project.path, path);
  const granted = [...access.write, ...store.settings().access.write].map(expandHome);
  const exposed = others.filter((path) => isWithin(path, project.path) || granted.includes(path));
  return [
    access,
    {
      sandbox: project.demo ? "optional" : "required",
      cache: cacheOf(store, project),
      hidden: others.filter((path) => !isNear(path)),
      readOnly: exposed.map(reserveFlows),
    },
  ];
}

/** The registries that the checkout names. Only for a flow run with its own workspace, which cannot change these files. */
export function projectRegistries(projectPath: string, installs: boolean): Partial<Boundary> {
  const files = [".npmrc", ".yarnrc", ".yarnrc.yml", "bunfig.toml", "uv.toml", ".cargo/config.toml"];
  return registrySettings(
    files.map((name) => textOf(join(projectPath, name))),
    installs,
  );
}
