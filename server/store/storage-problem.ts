import { randomBytes } from "node:crypto";
import { statfs } from "node:fs/promises";
import { setTimeout } from "node:timers/promises";
import { messageOf } from "../errors.ts";
import type { Database } from "./database.ts";
import type { Store } from "./store.ts";

const MIN_FREE_BYTES = 1024 * 1024;
const ANSWER_MS = 5000;

// Anyone can read these at /api/health, so they name no path or address.
const DATA_DISK_FULL = "The disk of the server's data folder is full. Free some space, then try again.";
const DATABASE_FULL = "The database's disk is full. Free some space, then try again.";
const UNREACHABLE = "The database is not reachable. Try again when it is back.";
const UNWRITABLE = "The database cannot be written to: its disk may be full, failing or read-only.";

/** After a failure, checks also try a write, until one succeeds. */
const suspects = new WeakSet<Database>();

/** Why nothing can be stored just now, if that is so. Drivers' errors vary too much to tell, so this tries it. */
export async function storageProblem({ db, dataDir }: Store, { afterFailure = false } = {}) {
  if (afterFailure) suspects.add(db);
  const disk = await statfs(dataDir).catch(() => undefined);
  const freeBlocks = process.getuid?.() === 0 ? disk?.bfree : disk?.bavail;
  if (disk?.blocks && Number(freeBlocks) * disk.bsize < MIN_FREE_BYTES) return DATA_DISK_FULL;
  const checked = databaseProblem(db);
  // SQLite can be busy for a while, but never absent.
  return db.dialect === "sqlite"
    ? checked
    : Promise.race([checked, setTimeout(ANSWER_MS, UNREACHABLE, { ref: false })]);
}

async function databaseProblem(db: Database): Promise<string | undefined> {
  const { prisma } = db;
  try {
    await prisma.$queryRaw`SELECT 1`;
  } catch {
    return UNREACHABLE;
  }
  if (!suspects.has(db)) return undefined;
  try {
    // A small row could still fit where real work does not.
    const row = { key: "write_check", value: randomBytes(32 * 1024).toString("hex") };
    await prisma.serverValue.upsert({ where: { key: row.key }, create: row, update: row });
    await prisma.serverValue.deleteMany({ where: { key: row.key } });
    suspects.delete(db);
    return undefined;
  } catch (error) {
    return /disk is full|no space left/i.test(messageOf(error)) ? DATABASE_FULL : UNWRITABLE;
  }
}
