import { existsSync, readFileSync, realpathSync } from "node:fs";
import { join } from "node:path";

export function installFolder(dataDir: string, name: string): string {
  return join(dataDir, "agents", "installed", name);
}

/** The command for a program that npm put into this folder. A script gets our Node, as the system's may be too old. */
export function installedProgram(folder: string, program: string): string[] | undefined {
  const link = join(folder, "node_modules", ".bin", program);
  if (!existsSync(link)) return undefined;
  const file = realpathSync(link);
  return /\.[cm]?js$/.test(file) ? [process.execPath, file] : [file];
}

/** The version of the npm package that holds this file, or null if it came some other way. */
export function packageVersion(file: string, npmPackage: string): string | null {
  try {
    const path = realpathSync(file);
    const folder = `/node_modules/${npmPackage}/`;
    if (!path.includes(folder)) return null;
    const manifest = join(path.slice(0, path.lastIndexOf(folder)), folder, "package.json");
    return JSON.parse(readFileSync(manifest, "utf8")).version ?? null;
  } catch {
    return null;
  }
}
