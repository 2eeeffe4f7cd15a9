import { rmSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { commandLine, recordAudit } from "../../auth/audit.ts";
import { messageOf, Refusal } from "../../errors.ts";
import { readKeptFiles } from "../../store/backup/kept-files.ts";
import { unpackSnapshots } from "../../store/backup/snapshot-files.ts";
import { backupName } from "../../store/backup/write-backup.ts";
import { makeDataFolder } from "../../store/data-folder.ts";
import { checkDatabaseUrl } from "../../store/open-database.ts";
import { openStore } from "../../store/open-store.ts";
import type { StorePlace } from "../../store/store.ts";
import { tryLock } from "../../store/try-lock.ts";
import { keepRevoked } from "./keep-revoked.ts";
import type { RestoreTarget } from "./restore-target.ts";
import { restoredFilesKey, writeRestoredFiles } from "./restored-files.ts";
import { type Staged, skipUsedIds, stageBackup } from "./stage-backup.ts";
import { restoreFiles } from "./step-aside.ts";

type Options = {
  replace: boolean;
  /** How long servers and workers get to close. */
  patienceMs?: number;
};

/** Puts a backup in place of all the data, or changes nothing. Returns the safety copy, if there was data to keep. */
export async function restoreBackup(place: StorePlace, file: string, options: Options) {
  const { dataDir, databaseUrl } = place;
  checkDatabaseUrl(databaseUrl);
  makeDataFolder(dataDir);
  if (process.getuid?.() === 0 && statSync(dataDir).uid !== 0) {
    throw new Refusal(
      "invalid",
      `Restore as the user who owns ${dataDir}. The server could not open files that root makes there.`,
    );
  }
  const { folder, lock } = restoreFiles(dataDir);
  const unlock = tryLock(lock, 1000);
  if (!unlock) throw new Refusal("conflict", `Another restore is under way in ${dataDir}.`);
  const stage = join(folder, ".restoring.db");
  let staged: Staged | undefined;
  try {
    const backup = stageBackup(file, stage);
    staged = backup;
    const work = (target: RestoreTarget) => replaceData(dataDir, target, backup, options);
    const safetyCopy = await (databaseUrl
      ? (await import("./restore-postgres.ts")).withPostgresTarget({ dataDir, databaseUrl }, work)
      : (await import("./restore-sqlite.ts")).withSqliteTarget(dataDir, work));

    const store = await openStore(place);
    try {
      await writeRestoredFiles(store);
      await recordAudit(store, commandLine, "backup_restored", basename(file));
      return { safetyCopy, flowRuns: await store.db.prisma.flowRun.count() };
    } finally {
      await store.db.close();
    }
  } finally {
    staged?.copy.close();
    rmSync(stage, { force: true });
    unlock();
  }
}

async function replaceData(
  dataDir: string,
  target: RestoreTarget,
  { copy, files }: Staged,
  { replace, patienceMs = 30_000 }: Options,
): Promise<string | null> {
  async function isOccupied() {
    const present = Object.entries(readKeptFiles(dataDir));
    const filesDiffer = files !== undefined && present.some(([path, content]) => files[path] !== content);
    const hasData = await target.hasData();
    if (replace || !(hasData || filesDiffer)) return hasData || filesDiffer;
    throw new Refusal(
      "conflict",
      `${hasData ? "The database already holds data" : `${dataDir} has settings or flows that differ from the backup's`}. Add --replace to put the backup in their place; a safety copy is made first. Nothing was changed.`,
    );
  }

  // Asked before any server is disturbed, and again when nobody else can write.
  await isOccupied();
  for (const deadline = Date.now() + patienceMs; !(await target.askToClose()); await setTimeout(200)) {
    if (Date.now() < deadline) continue;
    throw new Refusal(
      "unavailable",
      "A server or worker still has the database open, and did not close it when asked. Stop it, and restore again. Nothing was changed.",
    );
  }
  const safetyCopy = (await isOccupied())
    ? join(restoreFiles(dataDir).folder, backupName("before-restore"))
    : null;
  const readable = safetyCopy === null || (await target.saveCurrent(safetyCopy));
  if (safetyCopy && readable) {
    skipUsedIds(copy, safetyCopy);
    keepRevoked(copy, safetyCopy);
  }
  unpackSnapshots(copy, dataDir);
  if (files) {
    copy
      .prepare(`INSERT OR REPLACE INTO "ServerValue" VALUES (?, ?)`)
      .run(restoredFilesKey(dataDir), JSON.stringify(files));
  }
  await target.replace(copy).catch((error) => {
    throw new Refusal("unavailable", `The restore failed, and was rolled back: ${messageOf(error)}`);
  });
  return readable ? safetyCopy : `${safetyCopy}.damaged`;
}
