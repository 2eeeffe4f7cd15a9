import { existsSync, mkdirSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import type { Boundary } from "../processes/boundary.ts";
import type { Workspace } from "../store/generated/sqlite/client.ts";

export type StepFiles = Pick<Boundary, "read" | "write" | "readOnly" | "forbidden">;

/** What the steps in a workspace may read and write. */
export function stepFiles(workspace: Workspace, projectPath: string): StepFiles {
  const { kind, path, root, gitDir, mirror } = workspace;
  if (!root || !gitDir) return { read: [], write: [path], readOnly: [reserveFlows(projectPath)] };
  if (kind === "worktree") {
    const guarded = existsSync(openedMark(workspace))
      ? guardSettings(root, join(root, ".git"))
      : { readOnly: [] };
    const borrowed = [projectPath, gitDir, ...(mirror ? [mirror] : [])];
    return { read: [], write: [root], ...guarded, readOnly: [...borrowed, ...guarded.readOnly] };
  }
  const { readOnly, forbidden } = guardSettings(root, gitDir);
  return { read: [], write: [root, gitDir], readOnly: [reserveFlows(projectPath), ...readOnly], forbidden };
}

/** It exists once a person has opened the worktree, in which their editor may then go on running git. */
export const openedMark = ({ snapshotDir }: Workspace) => `${snapshotDir}/opened`;

function guardSettings(root: string, gitDir: string) {
  // The user's own git, and the server's, run what these name.
  const gitDirs = [gitDir, ...gitDirsIn(join(gitDir, "modules"))];
  const redirects = gitDirs.flatMap((folder) => [join(folder, "commondir"), join(folder, "config.worktree")]);
  const gitSettings = [
    ...gitDirs.flatMap((folder) => [
      join(folder, "config"),
      join(folder, "worktrees"),
      reserve(folder, "hooks"),
    ]),
    ...redirects,
    // In a linked worktree or a submodule, this is a file that names the git folder.
    ...(join(root, ".git") === gitDir ? [] : [join(root, ".git")]),
  ];
  const forbidden = redirects.filter((file) => !existsSync(file));
  return { readOnly: gitSettings, forbidden };
}

/** The git folders of submodules. A submodule's name may have slashes, and it may have submodules of its own. */
function gitDirsIn(folder: string): string[] {
  if (!existsSync(folder)) return [];
  if (statSync(join(folder, "config"), { throwIfNoEntry: false })?.isFile())
    return [folder, ...gitDirsIn(join(folder, "modules"))];
  const inside = readdirSync(folder, { withFileTypes: true }).filter((entry) => entry.isDirectory());
  return inside.flatMap(({ name }) => gitDirsIn(join(folder, name)));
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
