import { closeSync, existsSync, openSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import Sqlite from "better-sqlite3";
import { writeBackup } from "../../store/backup/write-backup.ts";
import { sqliteFile } from "../../store/data-folder.ts";
import { tryLock } from "../../store/try-lock.ts";
import type { RestoreTarget } from "./restore-target.ts";
import { restoreFiles } from "./step-aside.ts";

export async function withSqliteTarget<Result>(
  dataDir: string,
  work: (target: RestoreTarget) => Promise<Result>,
) {
  const file = sqliteFile(dataDir);
  let unlock: (() => void) | undefined;
  return work({
    hasData: async () => existsSync(file),

    async askToClose() {
      unlock = tryLock(join(dataDir, "serve.lock"), 0);
      if (!unlock) writeFileSync(restoreFiles(dataDir).request, "");
      return unlock !== undefined;
    },

    async saveCurrent(safetyCopy) {
      try {
        await writeBackup({ dataDir }, safetyCopy);
        return true;
      } catch (error) {
        const { cause } = error as Error;
        if (!(cause instanceof Sqlite.SqliteError && /^SQLITE_(CORRUPT|NOTADB)/.test(cause.code)))
          throw error;
      }
      for (const ending of ["", "-wal", "-shm"]) {
        if (existsSync(file + ending)) renameSync(file + ending, `${safetyCopy}.damaged${ending}`);
      }
      // The settings and flows are still worth keeping.
      await writeBackup({ dataDir }, safetyCopy);
      return false;
    },

    async replace(copy) {
      closeSync(openSync(file, "a", 0o600));
      // SQLite's own copying is one transaction, so a command that has the file open comes to no harm.
      // While such a command is writing, it copies no page and reports no error.
      while ((await copy.backup(file)).totalPages === 0) await setTimeout(100);
    },
  }).finally(() => unlock?.());
}
