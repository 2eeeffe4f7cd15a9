import type { Database } from "../database.ts";
import type { Commit } from "../flow-run.ts";

// Unlike a read, an insert waits for a transaction that is still deciding the same row.
const probe = `
  INSERT INTO "HistoryEvent" ("flowRunId", "seq", "type", "at", "data") VALUES (?, ?, '', now(), '')
  ON CONFLICT ("flowRunId", "seq") DO UPDATE SET "seq" = excluded."seq"
  RETURNING "data"`;

/** Whether a commit whose reply was lost is on disk. Its first event tells, since each transition has its own id. */
export function wasCommitted(db: Database, { flowRun, events: [first] }: Commit): Promise<boolean> {
  return db.transaction(async (tx) => {
    const key = [flowRun.id, first?.seq ?? 0];
    const [row] = await tx.query<{ data: string }>(probe, key);
    await tx.query(`DELETE FROM "HistoryEvent" WHERE "flowRunId" = ? AND "seq" = ? AND "data" = ''`, key);
    return row?.data === JSON.stringify(first);
  });
}
