import { closeSync, existsSync, fsyncSync, mkdirSync, openSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import Sqlite from "better-sqlite3";
import { messageOf, Refusal } from "../../errors.ts";
import { sqliteFile } from "../data-folder.ts";
import { pendingMigrations } from "../migrate.ts";
import type { StorePlace } from "../store.ts";
import { packFiles, readKeptFiles } from "./kept-files.ts";
import { packSnapshots } from "./snapshot-files.ts";

/** The sandbox hides this folder. */
export function backupsFolder(dataDir: string): string {
  const folder = join(dataDir, "backups");
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  return folder;
}

export function backupName(label: string): string {
  return `${label}-${new Date().toISOString().replaceAll(/[:.]/g, "-")}.db`;
}

/** Copies one moment of a SQLite database, which may be in use, to a new file that only its owner can read. */
export function copySqlite(from: string, to: string): void {
  const source = new Sqlite(from, { readonly: true, timeout: 15_000 });
  try {
    closeSync(openSync(to, "w", 0o600));
    source.prepare("VACUUM INTO ?").run(to);
  } finally {
    source.close();
  }
}

/**
 * A backup of either database is a SQLite file with the same tables, and two more for files. So an old one is
 * brought up to date by the ordinary migrations. It appears under its name only once it is whole and on disk.
 */
export async function writeBackup({ dataDir, databaseUrl }: StorePlace, file: string): Promise<void> {
  const draft = `${file}.${process.pid}.partial`;
  let copy: Sqlite.Database | undefined;
  try {
    closeSync(openSync(draft, "w", 0o600));
    if (!databaseUrl && existsSync(sqliteFile(dataDir))) copySqlite(sqliteFile(dataDir), draft);
    copy = new Sqlite(draft);
    copy.exec("PRAGMA journal_mode = MEMORY; PRAGMA synchronous = OFF");
    if (databaseUrl) await copyPostgres(databaseUrl, copy);
    packFiles(copy, readKeptFiles(dataDir));
    packSnapshots(copy, dataDir);
    copy.close();
    syncToDisk(draft);
    renameSync(draft, file);
    syncToDisk(join(file, ".."));
  } catch (error) {
    copy?.close();
    rmSync(draft, { force: true });
    if (error instanceof Refusal) throw error;
    const refusal = new Refusal("unavailable", `Cannot write the backup ${file}: ${messageOf(error)}`);
    throw Object.assign(refusal, { cause: error });
  }
}

async function copyPostgres(url: string, copy: Sqlite.Database): Promise<void> {
  const { appliedMigrations, dumpPostgres, withConnection } = await import("./postgres-rows.ts");
  await withConnection(url, async (client) => {
    // A newer version's tables are not known here, and would be left out.
    pendingMigrations("postgres", await appliedMigrations(client));
    await dumpPostgres(client, copy);
  });
}

function syncToDisk(path: string): void {
  const handle = openSync(path, "r");
  try {
    fsyncSync(handle);
  } finally {
    closeSync(handle);
  }
}
