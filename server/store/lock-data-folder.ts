import { join } from "node:path";
import Sqlite from "better-sqlite3";
import { messageOf, Refusal } from "../errors.ts";
import { makeDataFolder } from "./open-database.ts";

/**
 * Keeps a second server out, and gives the function that lets go. The lock is the system's own,
 * taken through SQLite, so it ends with the process however that dies.
 */
export function lockDataFolder(dataDir: string): () => void {
  makeDataFolder(dataDir);
  let lock: Sqlite.Database | undefined;
  try {
    // The short wait lets a restart follow at once on a kill.
    lock = new Sqlite(join(dataDir, "serve.lock"), { timeout: 2000 });
    lock.exec("PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE");
    return () => void lock?.close();
  } catch (error) {
    lock?.close();
    if (error instanceof Sqlite.SqliteError && error.code === "SQLITE_BUSY") {
      throw new Refusal(
        "conflict",
        `Another server is already running on the data folder ${dataDir}. Stop it, or choose another folder with --data. "needs-you login" prints a link to it.`,
      );
    }
    throw new Refusal("unavailable", `Cannot use ${dataDir} as the data folder: ${messageOf(error)}`);
  }
}
