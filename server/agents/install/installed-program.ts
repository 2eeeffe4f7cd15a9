import { closeSync, existsSync, openSync, readFileSync, readSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { entriesOf, textOf } from "../../processes/paths.ts";
import { parseJsonAs } from "../../text/parse-json-as.ts";
import { signInMethod } from "./sign-in-methods.ts";

export function installFolder(dataDir: string, name = ""): string {
  return join(dataDir, "agents", "installed", name);
}

const installRecord = z.object({
  label: z.string(),
  npmPackage: z.string(),
  version: z.string(),
  program: z.string(),
  args: z.array(z.string()),
  env: z.record(z.string(), z.string()),
  signInMethods: z.array(signInMethod),
});

/** Kept beside an installed agent, which therefore still starts if the registry drops it. */
export type InstallRecord = z.infer<typeof installRecord>;

export const RECORD_FILE = "agent.json";

export function installedAgents(dataDir: string): Map<string, InstallRecord> {
  const records = new Map<string, InstallRecord>();
  for (const { name } of entriesOf(installFolder(dataDir))) {
    const record = parseJsonAs(installRecord, textOf(join(installFolder(dataDir, name), RECORD_FILE)));
    // An install that is under way has no record yet.
    if (record) records.set(name, record);
  }
  return records;
}

/** The command for a program that npm put into this folder. A script gets our Node, as the system's may be too old. */
export function installedProgram(folder: string, program: string): string[] | undefined {
  const link = join(folder, "node_modules", ".bin", program);
  if (!existsSync(link)) return undefined;
  const file = realpathSync(link);
  return /\.[cm]?js$/.test(file) || /^#!.*\bnode\r?\n/.test(startOf(file))
    ? [process.execPath, file]
    : [file];
}

function startOf(path: string): string {
  const [file, bytes] = [openSync(path, "r"), Buffer.alloc(64)];
  try {
    return bytes.toString("latin1", 0, readSync(file, bytes));
  } finally {
    closeSync(file);
  }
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
