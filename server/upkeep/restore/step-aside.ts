import { watch } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { messageOf } from "../../errors.ts";
import { backupsFolder } from "../../store/backup/write-backup.ts";
import type { Core } from "../../store/core.ts";
import { tryLock } from "../../store/try-lock.ts";

/** A restore holds `lock` while it works, and writes `request` to ask a server on SQLite to close. */
export function restoreFiles(dataDir: string) {
  const folder = backupsFolder(dataDir);
  return { folder, lock: join(folder, ".restore.lock"), request: join(folder, ".restore") };
}

function isRestoring(dataDir: string): boolean {
  const release = tryLock(restoreFiles(dataDir).lock, 0);
  release?.();
  return release === undefined;
}

/** Resolves when a restore asks this process to close its database. Waiting for that takes no polling. */
export function whenRestoreAsked({ db, dataDir, signals, logger }: Core): Promise<void> {
  return new Promise((resolve) => {
    if (db.dialect === "postgres") {
      signals.subscribe(({ type }) => type === "restore" && resolve());
      return;
    }
    const complain = (error: unknown) =>
      logger.warn({ reason: messageOf(error) }, "This server will have to be stopped for a restore");
    try {
      const watcher = watch(backupsFolder(dataDir), { persistent: false }, (_event, name) => {
        if (name !== ".restore" || !isRestoring(dataDir)) return;
        watcher.close();
        resolve();
      }).on("error", complain);
    } catch (error) {
      complain(error);
    }
  });
}

/** The lock ends with the restore, however that ends. On PostgreSQL, opening the database waits for it too. */
export async function whenRestoreEnded(dataDir: string): Promise<void> {
  while (isRestoring(dataDir)) await setTimeout(100);
}
