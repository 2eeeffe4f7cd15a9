import { existsSync, globSync, mkdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type Sqlite from "better-sqlite3";
import writeFileAtomic from "write-file-atomic";
import { Refusal } from "../../errors.ts";
import { IS_OPEN } from "../flow-run.ts";
import { hasTable } from "./tables.ts";

/** Git names each of these files by its content, so writing one never replaces anything. */
const snapshotPath =
  /^snapshots\/\d+\/(refs\/snapshots\/[0-9a-f]+|objects\/([0-9a-f]{2}\/[0-9a-f]+|pack\/pack-[0-9a-f]+\.(pack|idx)))$/;

/** SQLite holds at most 1 GB in a value. */
const PART_BYTES = 64 * 1024 * 1024;

/** The flow runs that have not ended, their children, and those whose workspace one of them took over. */
const WITH_OPEN_WORK = `
  WITH "open" AS (SELECT "id" FROM "FlowRun" WHERE ${IS_OPEN}),
    "needed" AS (SELECT "id", "state" FROM "FlowRun" WHERE "id" IN "open" OR "parentId" IN "open")
  SELECT "id" FROM "needed"
  UNION SELECT "value" FROM "needed", json_each("state", '$.follows.earlier')`;

/** Adds the snapshots of the work that is still open. */
export function packSnapshots(copy: Sqlite.Database, dataDir: string): void {
  if (!hasTable(copy, "FlowRun")) return;
  copy.exec(`CREATE TABLE "BackupSnapshot" ("path" TEXT NOT NULL, "content" BLOB NOT NULL)`);
  const insert = copy.prepare(`INSERT INTO "BackupSnapshot" VALUES (?, ?)`);
  const ids = copy.prepare<[], number>(WITH_OPEN_WORK).pluck().all();
  copy.transaction(() => {
    for (const id of ids) {
      // Refs first: a snapshot that is taken meanwhile writes its objects before its ref.
      for (const pattern of ["refs/snapshots/*", "objects/*/*"]) {
        for (const path of globSync(`snapshots/${id}/${pattern}`, { cwd: dataDir })) {
          if (!snapshotPath.test(path) || !existsSync(join(dataDir, path))) continue;
          const content = readFileSync(join(dataDir, path));
          for (let at = 0; at < content.length; at += PART_BYTES)
            insert.run(path, content.subarray(at, at + PART_BYTES));
        }
      }
    }
  })();
}

/** Moves a backup's snapshots out of a copy of it, into the data folder. */
export function unpackSnapshots(copy: Sqlite.Database, dataDir: string): void {
  if (!hasTable(copy, "BackupSnapshot")) return;
  const paths = copy.prepare<[], string>(`SELECT DISTINCT "path" FROM "BackupSnapshot"`).pluck().all();
  const stray = paths.find((path) => !snapshotPath.test(path));
  if (stray) throw new Refusal("invalid", `The backup contains an unexpected file: ${stray}`);
  copy.exec(`CREATE INDEX "BackupSnapshot_path" ON "BackupSnapshot" ("path")`);
  const parts = copy
    .prepare<[string], Buffer>(`SELECT "content" FROM "BackupSnapshot" WHERE "path" = ? ORDER BY rowid`)
    .pluck();
  for (const path of paths.filter((each) => !existsSync(join(dataDir, each)))) {
    mkdirSync(dirname(join(dataDir, path)), { recursive: true });
    writeFileAtomic.sync(join(dataDir, path), Buffer.concat(parts.all(path)));
  }
  copy.exec(`DROP TABLE "BackupSnapshot"`);
}
