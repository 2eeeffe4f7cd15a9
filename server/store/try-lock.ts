import Sqlite from "better-sqlite3";

/**
 * Returns the function that releases the lock, or undefined if another process holds it. It is a file lock,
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
