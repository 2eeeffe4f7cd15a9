import type Sqlite from "better-sqlite3";

/** The audit log only grows, so data that has the backup's last entry is a later state of the same data. */
const continuesBackup = `
  SELECT 1 FROM replaced."AuditEntry"
  WHERE ("id", "at") = (SELECT "id", "at" FROM main."AuditEntry" ORDER BY "id" DESC LIMIT 1)`;

const isGone = (table: string) => `"id" NOT IN (SELECT "id" FROM replaced."${table}")`;

const takeCurrent = (table: string, column: string) => `
  UPDATE main."${table}" AS old SET "${column}" = now."${column}" FROM replaced."${table}" AS now WHERE now."id" = old."id"`;

const revocations = [
  `INSERT OR IGNORE INTO main."RemovedName" SELECT "username" FROM main."User" WHERE ${isGone("User")}`,
  ...["ApiToken", "Session", "Link", "Account", "User"].map(
    (table) => `DELETE FROM main."${table}" WHERE ${isGone(table)}`,
  ),
  takeCurrent("User", "role"),
  takeCurrent("Account", "password"),
  takeCurrent("IncomingWebhook", "secret"),
  takeCurrent("OutgoingWebhook", "secret"),
  ...["IncomingWebhook", "OutgoingWebhook"].map(
    (table) => `UPDATE main."${table}" SET "paused" = 1 WHERE ${isGone(table)}`,
  ),
];

/** Access that has ended since the backup stays ended: members, tokens, sign-ins, links, roles, old passwords and webhooks. */
export function keepRevoked(copy: Sqlite.Database, safetyCopy: string): void {
  copy.prepare("ATTACH ? AS replaced").run(safetyCopy);
  const hasAuditLog = copy.prepare("SELECT 1 FROM replaced.sqlite_schema WHERE name = 'AuditEntry'").get();
  if (hasAuditLog && copy.prepare(continuesBackup).get()) copy.exec(revocations.join(";"));
  copy.exec("DETACH replaced");
}
