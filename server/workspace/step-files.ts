import { existsSync, globSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import type { Boundary } from "../processes/boundary.ts";
import type { Workspace } from "../store/generated/sqlite/client.ts";

export type StepFiles = Pick<Boundary, "read" | "write" | "readOnly" | "forbidden">;

/** What the steps in a workspace may read and write. */
export function stepFiles(workspace: Workspace, projectPath: string): StepFiles {
  const { kind, path, root, gitDir, mirror } = workspace;
  if (!root || !gitDir) return { read: [], write: [path], readOnly: [reserveFlows(projectPath)] };
  if (kind === "worktree")
    return { read: [], write: [root], readOnly: [projectPath, gitDir, ...(mirror ? [mirror] : [])] };
  // The user's own git, and the server's, run what these name.
  const submodules = globSync("modules/*/{config,hooks}", { cwd: gitDir });
  const redirects = ["commondir", "config.worktree"].map((name) => join(gitDir, name));
  const gitSettings = [
    ...["config", "worktrees", ...submodules].map((name) => join(gitDir, name)),
    ...[reserve(gitDir, "hooks"), ...redirects],
  ];
  const forbidden = redirects.filter((file) => !existsSync(file));
  return {
    read: [],
    write: [root, gitDir],
    readOnly: [reserveFlows(projectPath), ...gitSettings],
    forbidden,
  };
}

/** A project's flow files decide what the server runs, so no step may write them. */
export function reserveFlows(projectPath: string): string {
  return reserve(projectPath, ".needs-you", "flows");
}

/** Only what exists can be made read-only. Git takes no notice of an empty folder. */
function reserve(base: string, ...names: string[]): string {
  let path = base;
  for (const name of names) {
    try {
      if (!existsSync(join(path, name))) mkdirSync(join(path, name));
    } catch {
      // A file is in the way, or the folder cannot be written: then the same must hold for the process.
      return path;
    }
    path = join(path, name);
  }
  return path;
}
