import { lstatSync, readdirSync, type Stats } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { setImmediate } from "node:timers/promises";
import { LRUCache } from "lru-cache";
import { Refusal } from "../errors.ts";
import { packageRoot } from "../package-files.ts";
import { quote, suggest } from "../text/wording.ts";
import type { Flow } from "./flow.ts";
import { type FlowFile, readFlowFile, unreadFile } from "./flow-file.ts";
import { FLOW_NAME, FLOW_NAME_RULE } from "./flow-name.ts";
import { type PromptReader, promptsIn, promptsOf } from "./prompt-files.ts";
import { formatProblem } from "./yaml/problem.ts";
import { stampOf } from "./yaml/text-file.ts";

/** Each scope shadows those after it. */
export const flowScopes = ["project", "global", "builtin"] as const;

export type FlowScope = (typeof flowScopes)[number];

export type Catalog = { projectDir: string; dataDir: string };

export type CatalogEntry = FlowFile & {
  name: string;
  scope: FlowScope;
  path: string;
  /** The next scope that has a flow of this name. */
  overrides: FlowScope | null;
  /** The scope whose flow runs in place of this one. */
  overridden_by: FlowScope | null;
};

type Folder = { scope: FlowScope; path: string; link: string | undefined };

const NAMES_A_TURN = 25;

const files = new LRUCache<string, { stamp: string; prompts: string[]; file: FlowFile }>({
  maxSize: 32_000_000,
  sizeCalculation: ({ file }) => 1000 + file.source.length,
});

function statIfThere(path: string): Stats | undefined {
  try {
    return lstatSync(path, { throwIfNoEntry: false });
  } catch {
    // Such as a file where a folder should be: no flow is there, and the other scopes still work.
    return undefined;
  }
}

export function folderOf({ projectDir, dataDir }: Catalog, scope: FlowScope): Folder {
  const parents = { project: join(projectDir, ".needs-you"), global: dataDir, builtin: packageRoot };
  const path = resolve(parents[scope], "flows");
  const guarded = scope === "project" ? [dirname(path), path] : [path];
  return { scope, path, link: guarded.find((folder) => statIfThere(folder)?.isSymbolicLink()) };
}

function foldersOf(catalog: Catalog): Folder[] {
  const folders = flowScopes.map((scope) => folderOf(catalog, scope));
  // With the home folder as the project, its flows folder is the global one.
  return folders[0]?.path === folders[1]?.path ? folders.slice(1) : folders;
}

/** For a draft, which could be saved in any scope. */
export function promptsAround(catalog: Catalog): PromptReader {
  return promptsIn(...foldersOf(catalog).flatMap(({ path, link }) => (link ? [] : [path])));
}

function namesIn({ path }: Folder): string[] {
  let fileNames: string[];
  try {
    fileNames = readdirSync(path);
  } catch (error) {
    const { code = "" } = error as NodeJS.ErrnoException;
    if (["ENOENT", "ENOTDIR", "ELOOP"].includes(code)) return [];
    throw new Refusal("unavailable", `The flows folder ${path} cannot be read (${code}).`);
  }
  return fileNames.flatMap((fileName) => /^([^.].*)\.ya?ml$/s.exec(fileName)?.[1] ?? []);
}

/** The files of this name in the folder. There should be one at most. */
export function filesNamed(folder: Folder, name: string): { path: string; stats: Stats }[] {
  return [".yaml", ".yml"].flatMap((ending) => {
    const path = join(folder.path, name + ending);
    const stats = statIfThere(path);
    return stats ? [{ path, stats }] : [];
  });
}

export function linkedFolder(link: string): string {
  return `${link} is a symbolic link; flows must be in a real folder`;
}

function load(folder: Folder, name: string): (FlowFile & { path: string }) | undefined {
  const [found, twin] = filesNamed(folder, name);
  if (!found) return undefined;
  const { path, stats } = found;
  if (folder.link) return { path, ...unreadFile(linkedFolder(folder.link)) };
  if (!FLOW_NAME.test(name)) return { path, ...unreadFile(`rename the file: ${FLOW_NAME_RULE}`) };
  if (twin) return { path, ...unreadFile(`both ${name}.yaml and ${name}.yml exist; remove one`) };
  const cached = files.get(path);
  const stampWith = (prompts: string[]) => {
    const all = [stats, ...prompts.map((prompt) => statIfThere(join(folder.path, prompt)))];
    const stamps = all.map((each) => (each ? stampOf(each) : null));
    return stamps.includes(null) ? null : stamps.join(" ");
  };
  if (cached && cached.stamp === stampWith(cached.prompts)) return { path, ...cached.file };
  const file = readFlowFile(path, { followLinks: false });
  const prompts = file.flow ? Object.keys(promptsOf(file.flow)) : [];
  const stamp = stampWith(prompts);
  // A broken flow with prompt files is not cached, since a fix in one of those would go unnoticed.
  const isWatched = file.flow !== null || !file.source.includes("prompt_file");
  if (stamp !== null && file.hash !== null && isWatched) files.set(path, { stamp, prompts, file });
  return { path, ...file };
}

function entriesNamed(folders: Folder[], name: string): CatalogEntry[] {
  const found = folders.flatMap((folder) => {
    const file = load(folder, name);
    return file ? [{ ...file, name, scope: folder.scope }] : [];
  });
  return found.map((entry, index) => ({
    ...entry,
    overrides: found[index + 1]?.scope ?? null,
    overridden_by: index > 0 ? (found[0]?.scope ?? null) : null,
  }));
}

function allNames(folders: Folder[]): string[] {
  return [...new Set(folders.flatMap(namesIn))].sort();
}

/** Every flow file by name and then by scope, the broken and the overridden ones too. */
export function listFlows(catalog: Catalog): CatalogEntry[] {
  const folders = foldersOf(catalog);
  return allNames(folders).flatMap((name) => entriesNamed(folders, name));
}

/** The same, but lets other work in: checking 1,000 files for the first time takes seconds. */
export async function listFlowsInTurns(catalog: Catalog): Promise<CatalogEntry[]> {
  const folders = foldersOf(catalog);
  const entries: CatalogEntry[] = [];
  for (const [index, name] of allNames(folders).entries()) {
    if (index % NAMES_A_TURN === NAMES_A_TURN - 1) await setImmediate();
    entries.push(...entriesNamed(folders, name));
  }
  return entries;
}

/** The file that this name stands for, or the one in the given scope. It may be broken. */
export function flowIfThere(catalog: Catalog, name: string, scope?: FlowScope): CatalogEntry | undefined {
  const entries = FLOW_NAME.test(name) ? entriesNamed(foldersOf(catalog), name) : [];
  // By folder, since the project's may be the global one.
  return entries.find(
    (entry) => scope === undefined || dirname(entry.path) === folderOf(catalog, scope).path,
  );
}

export function findFlow(catalog: Catalog, name: string, scope?: FlowScope): CatalogEntry {
  const entry = flowIfThere(catalog, name, scope);
  if (entry) return entry;
  const known = allNames(
    foldersOf(catalog).filter((folder) => scope === undefined || folder.scope === scope),
  );
  const others = known.filter((other) => other !== name);
  const rule = FLOW_NAME.test(name) ? "" : ` (${FLOW_NAME_RULE})`;
  throw new Refusal("not_found", `There is no flow named ${quote(name)}${rule}${suggest(name, others)}`);
}

/** The checked flow, or a refusal that lists all the file's errors. */
export function validFlow({ flow, errors, path }: Pick<CatalogEntry, "flow" | "errors" | "path">): Flow {
  if (flow) return flow;
  throw new Refusal("invalid", errors.map((problem) => formatProblem(path, problem)).join("\n"));
}
