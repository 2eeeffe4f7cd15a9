import { type Dirent, existsSync, readdirSync, readFileSync, realpathSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join, sep } from "node:path";

export function isWithin(path: string, folder: string): boolean {
  return path === folder || path.startsWith(folder.endsWith(sep) ? folder : folder + sep);
}

/** Where programs keep the user's settings. An empty variable counts as none. */
export function configHome(env: Record<string, string | undefined> = process.env): string {
  return env.XDG_CONFIG_HOME || join(homedir(), ".config");
}

/** Every folder that holds one of the paths, except the root. */
export function foldersAbove(paths: string[]): string[] {
  const above = new Set<string>();
  for (const path of paths) for (let at = dirname(path); at !== sep; at = dirname(at)) above.add(at);
  return [...above];
}

/** The path without symbolic links, or undefined if nothing is there. */
export function realPath(path: string): string | undefined {
  try {
    return existsSync(path) ? realpathSync.native(path) : undefined;
  } catch {
    return undefined;
  }
}

/** Empty for a file that is missing or cannot be read. */
export function textOf(path: string): string {
  try {
    return existsSync(path) ? readFileSync(path, "utf8") : "";
  } catch {
    return "";
  }
}

/** Empty for a folder that is missing or cannot be read. */
export function entriesOf(folder: string): Dirent[] {
  try {
    return existsSync(folder) ? readdirSync(folder, { withFileTypes: true }) : [];
  } catch {
    return [];
  }
}

export function isFile(path: string): boolean {
  try {
    return statSync(path).isFile();
  } catch {
    // The path may be missing, be too long, or lead through a file.
    return false;
  }
}
