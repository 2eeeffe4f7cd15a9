import { existsSync, globSync, mkdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import type Sqlite from "better-sqlite3";
import writeFileAtomic from "write-file-atomic";
import { Refusal } from "../../errors.ts";
import { hasTable } from "./tables.ts";

/** The data folder's files that a backup holds: base64, by path. */
export type KeptFiles = Record<string, string>;

const keptPath = /^(config\.yaml|flows\/[^/\0]+\.ya?ml)$/;

export function readKeptFiles(dataDir: string): KeptFiles {
  const flows = existsSync(join(dataDir, "flows"))
    ? globSync("*.{yaml,yml}", { cwd: join(dataDir, "flows") })
    : [];
  return Object.fromEntries(
    ["config.yaml", ...flows.map((name) => `flows/${name}`)]
      .filter((path) => statSync(join(dataDir, path), { throwIfNoEntry: false })?.isFile())
      .map((path) => [path, readFileSync(join(dataDir, path), "base64")]),
  );
}

/** Leaves the data folder with these files and no others of their kind. */
export function writeKeptFiles(dataDir: string, files: KeptFiles): void {
  const present = readKeptFiles(dataDir);
  for (const path of Object.keys(present)) if (!(path in files)) rmSync(join(dataDir, path));
  for (const [path, content] of Object.entries(files)) {
    if (present[path] === content) continue;
    const file = join(dataDir, path);
    mkdirSync(dirname(file), { recursive: true });
    writeFileAtomic.sync(file, Buffer.from(content, "base64"), { mode: 0o600 });
  }
}

export function packFiles(copy: Sqlite.Database, files: KeptFiles): void {
  copy.exec(`CREATE TABLE "BackupFile" ("path" TEXT PRIMARY KEY, "content" BLOB NOT NULL)`);
  const insert = copy.prepare(`INSERT INTO "BackupFile" VALUES (?, ?)`);
  for (const [path, content] of Object.entries(files)) insert.run(path, Buffer.from(content, "base64"));
}

/** Takes the files out of a copy. A plain copy of the database has none, and gives undefined. */
export function unpackFiles(copy: Sqlite.Database): KeptFiles | undefined {
  if (!hasTable(copy, "BackupFile")) return undefined;
  const rows = copy.prepare<[], [string, Buffer]>(`SELECT "path", "content" FROM "BackupFile"`).raw().all();
  const stray = rows.find(([path]) => !keptPath.test(path));
  if (stray) throw new Refusal("invalid", `The backup contains an unexpected file: ${stray[0]}`);
  copy.exec(`DROP TABLE "BackupFile"`);
  return Object.fromEntries(rows.map(([path, content]) => [path, content.toString("base64")]));
}
