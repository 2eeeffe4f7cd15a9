import { lstatSync, mkdirSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { isWithin } from "./paths.ts";

/**
 * Makes the folders above a file, inside a folder that an earlier process could change, and returns the file's path.
 * A link that was left on the way is removed, never followed. No process may be using the folder.
 */
export function placeIn(folder: string, name: string): string {
  let at = folder;
  for (const part of name.split("/").slice(0, -1)) {
    at = join(at, part);
    if (lstatSync(at, { throwIfNoEntry: false })?.isDirectory()) continue;
    rmSync(at, { force: true });
    mkdirSync(at);
  }
  return join(folder, name);
}

/**
 * Links a home folder that outlives its process to what the private one holds: tool settings, toolchains and grants.
 * Its own files and folders stay.
 */
export function linkHome(kept: string, privateHome: string, names: string[]): void {
  const outermost = names.filter((name) => !names.some((other) => other !== name && isWithin(name, other)));
  for (const name of outermost) {
    const path = placeIn(kept, name);
    if (lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink() === false) continue;
    rmSync(path, { force: true });
    symlinkSync(join(privateHome, name), path);
  }
}
