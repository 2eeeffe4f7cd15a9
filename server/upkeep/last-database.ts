import { existsSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Refusal } from "../errors.ts";
import type { Store, StorePlace } from "../store/store.ts";

const markIn = (dataDir: string) => join(dataDir, "needs-you.postgres");

/** Notes in the data folder which kind of database its server or worker runs on. */
export function noteLastDatabase({ db, dataDir }: Store): void {
  if (db.dialect === "postgres") writeFileSync(markIn(dataDir), "");
  else rmSync(markIn(dataDir), { force: true });
}

/** Without DATABASE_URL, a nightly backup would go on copying the SQLite file that was left behind. */
export function checkLastDatabase({ dataDir, databaseUrl }: StorePlace): void {
  if (databaseUrl || !existsSync(markIn(dataDir))) return;
  throw new Refusal(
    "invalid",
    `The server of ${dataDir} last ran on PostgreSQL. Give this command the same DATABASE_URL.`,
  );
}
