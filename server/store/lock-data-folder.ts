import { join } from "node:path";
import Sqlite from "better-sqlite3";
import { messageOf, Refusal } from "../errors.ts";
import { makeDataFolder } from "./open-database.ts";

/**
 * Gives the function that lets go, or undefined if another holds the lock. It is the system's own,
 * taken through SQLite, so it ends with the process however that dies.
 */
export function tryLock(file: string, waitMs: number): (() => void) | undefined {
  const lock = new Sqlite(file, { timeout: waitMs });
  try {
    lock.exec("PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE");
    return () => void lock.close();
  } catch (error) {
    lock.close();
    if (error instanceof Sqlite.SqliteError && error.code === "SQLITE_BUSY") return undefined;
    throw error;
  }
}

/** Keeps a second server out, and gives the function that lets go. */
export function lockDataFolder(dataDir: string): () => void {
  makeDataFolder(dataDir);
  try {
    // The short wait lets a restart follow at once on a kill.
    const unlock = tryLock(join(dataDir, "serve.lock"), 2000);
    if (unlock) return unlock;
  } catch (error) {
    throw new Refusal("unavailable", `Cannot use ${dataDir} as the data folder: ${messageOf(error)}`);
  }
  throw new Refusal(
    "conflict",
    `Another server is already running on the data folder ${dataDir}. Stop it, or choose another folder with --data. "needs-you login" prints a link to it.`,
  );
}
