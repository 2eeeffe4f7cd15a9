import { hash } from "node:crypto";
import { lstatSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, join, resolve } from "node:path";
import { type Boundary, boundaryOf } from "../../processes/boundary.ts";
import { processEnvironment } from "../../processes/environment.ts";
import { entriesOf, isWithin, realPath } from "../../processes/paths.ts";
import { toolSettings } from "../../processes/tool-settings.ts";
import type { DataFolder } from "../../settings/settings.ts";
import type { Repository } from "../git/find-repository.ts";
import { gitScript } from "../git/git.ts";
import type { ProjectRefs } from "../git/mirror.ts";
import { inSharedTurn } from "../in-turn.ts";
import { type GitWorkspace, inSnapshots } from "../workspace.ts";
import type { WorkspaceRequest } from "../workspace-request.ts";

// A spare is as good as a new worktree only while nothing that its set-up could have read has changed. The sandbox
// limits that to the commit, the project's folder, the granted paths, the toolchains, the environment and the network.

export type SetUpRequest = Pick<WorkspaceRequest, "project" | "secrets" | "limits">;

/** All that a set-up would be given now. */
export type Inputs = {
  projectPath: string;
  setup: string;
  boundary: Boundary;
  files: string[];
  values: unknown;
};

export async function readInputs(
  store: DataFolder,
  { project, secrets, limits }: SetUpRequest,
  { root, gitDir, checkoutGitDir }: Repository,
  refs: ProjectRefs,
): Promise<Inputs> {
  const [{ variables }, more = []] = await Promise.all([secrets(), limits?.()]);
  const boundary = boundaryOf(store, ...more);
  const env = processEnvironment(boundary);
  const inside = (folder: string, pattern = /./) =>
    entriesOf(folder).flatMap(({ name }) => (pattern.test(name) ? join(folder, name) : []));
  const files = [
    ...[root, project.path].flatMap((folder) => inside(folder, /^\.env/)),
    ...["config", "shallow", "info/exclude", "info/attributes"].map((name) => join(gitDir, name)),
    ...inside(join(gitDir, "hooks"), /(?<!\.sample)$/),
    join(checkoutGitDir, "info/sparse-checkout"),
    // A folder's time changes when a program in it is installed or upgraded.
    ...(env.PATH ?? "").split(delimiter),
  ];
  const tags = [...refs].filter(([name]) => name.startsWith("refs/tags/"));
  const { sandbox, read, write, cache } = boundary;
  // What is installed may point into the cache, so a new cache needs a new set-up.
  const cacheMade = cache && statSync(cache, { throwIfNoEntry: false })?.birthtimeMs;
  const values = [
    project.path,
    variables,
    env,
    sandbox,
    read,
    write,
    cacheMade,
    tags,
    toolSettings(boundary).homeFiles,
  ];
  return { projectPath: project.path, setup: project.setup ?? "", boundary, files, values };
}

/** Differs as soon as an input does, except for the files inside a watched folder. */
export function keyOf({ setup, files, values }: Inputs, watched: string[]): string {
  return hash(
    "sha256",
    JSON.stringify([setup, values, [...files, ...watched].map((path) => [path, stampOf(path)])]),
  );
}

function stampOf(path: string): string {
  try {
    return [lstatSync(path), statSync(path)].map(({ ino, ctimeMs }) => `${ino} ${ctimeMs}`).join();
  } catch {
    return "none";
  }
}

const findChanged = `
marker=$1 data=$2
shift 2
find -L "$@" '(' -name .git -o -path "$data" ')' -prune -o -cnewer "$marker" -print -quit 2>/dev/null || :`;

/** Whether anything in the watched folders has changed since the file `marker` was written. */
export async function changedSince(store: DataFolder, watched: string[], marker: string): Promise<boolean> {
  const folders = watched.filter((path) => realPath(path) && statSync(path).isDirectory());
  if (folders.length === 0) return false;
  const find = () =>
    gitScript({ store, cwd: "/" }, findChanged, marker, realPath(store.dataDir) ?? "", ...folders);
  return (await inSharedTurn(marker, folders.join("\0"), find)) !== "";
}

/**
 * The paths outside the worktree that a text names, such as `$PROJECT_DIR/.env`. Where it cannot tell which file is
 * meant, or the file is a script, it gives the whole folder.
 */
export function pathsNamedIn(
  text: string,
  { projectPath, boundary }: Pick<Inputs, "projectPath" | "boundary">,
): string[] {
  const visible = [projectPath, ...boundary.read, ...boundary.write];
  const expanded = text
    .replaceAll(/\$\{?PROJECT_DIR\b\}?|\bPROJECT_DIR\b/g, "\0")
    .replaceAll(/\$\{?HOME\b\}?|(?<![\w/])~(?=\/)/g, homedir)
    .replaceAll(projectPath, "\0");
  const found = expanded.matchAll(
    /(\0["']?|(?<![\w./:-])(?=\/))((?:\/[\w.@+-]*)*)(?:(["']?)(?=[\s;&|)<>]|$)|)/g,
  );
  const paths = [...found].flatMap(([, inProject, rest = "", end]) => {
    const start = inProject ? projectPath : "";
    // A pattern, a variable or a space may carry the last name on.
    const isWhole = end !== undefined && (end !== "" || realPath(start + rest));
    const path = resolve("/", start + (isWhole ? rest : rest.replace(/\/[^/]*$/, "")));
    const folder = visible.find((each) => isWithin(path, each));
    if (!folder) return [];
    return /\.(\w*sh|py|[cm]?[jt]s|rb|pl)$/.test(path) || isProgram(path) ? folder : path;
  });
  return [...new Set(paths)];
}

function isProgram(path: string): boolean {
  const stat = realPath(path) ? statSync(path) : undefined;
  return Boolean(stat?.isFile() && stat.mode & 0o111);
}

/** What the set-up command names, and what the committed scripts that it may call do. */
export async function findWatched(store: DataFolder, spare: GitWorkspace, inputs: Inputs): Promise<string[]> {
  const { setup, projectPath, boundary } = inputs;
  if (!setup) return [];
  const named = [projectPath, ...boundary.read].map((path) => path.replace(`${homedir()}/`, "/"));
  const script = `git grep -I -h -F -f - $1 -- ':!*.md' ':!.needs-you' || [ $? = 1 ]`;
  const input = ["PROJECT_DIR", ...named].join("\n");
  const lines = await gitScript({ ...inSnapshots(store, spare), input }, script, spare.start);
  return pathsNamedIn(`${setup}\n${lines}`, inputs);
}
