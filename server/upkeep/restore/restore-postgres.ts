import { randomUUID } from "node:crypto";
import type pg from "pg";
import { Refusal } from "../../errors.ts";
import { appliedMigrations, loadPostgres, withConnection } from "../../store/backup/postgres-rows.ts";
import { tablesAfter } from "../../store/backup/tables.ts";
import { writeBackup } from "../../store/backup/write-backup.ts";
import { pendingMigrations } from "../../store/migrate.ts";
import { applyMigrations, MIGRATION_LOCK } from "../../store/postgres/open-postgres.ts";
import type { Signal } from "../../store/signals.ts";
import type { RestoreTarget } from "./restore-target.ts";

// Those that wait for our lock have closed, and are waiting to open again.
const othersConnected = `
  SELECT 1 FROM pg_stat_activity
  WHERE datname = current_database() AND pid <> pg_backend_pid()
    AND application_name IN ('needs-you', NULLIF(current_setting('application_name'), 'needs-you backup'))
    AND pid NOT IN (SELECT pid FROM pg_locks WHERE locktype = 'advisory' AND NOT granted)`;

export function withPostgresTarget<Result>(
  place: { dataDir: string; databaseUrl: string },
  work: (target: RestoreTarget) => Promise<Result>,
) {
  return withConnection(place.databaseUrl, async (client) => {
    // Whoever opens the database takes this lock first, and so waits until this connection ends.
    await client.query(`SELECT pg_advisory_lock(${MIGRATION_LOCK})`);
    return work({
      hasData: () => hasData(client),

      async askToClose() {
        if ((await client.query(othersConnected)).rowCount === 0) return true;
        const signal: Signal = { type: "restore" };
        await client.query("SELECT pg_notify('needs_you', $1)", [randomUUID() + JSON.stringify(signal)]);
        return false;
      },

      saveCurrent: (safetyCopy) => writeBackup(place, safetyCopy).then(() => true),

      async replace(copy) {
        await client.query("BEGIN");
        await applyMigrations(client);
        await loadPostgres(client, copy);
        // Queued runs are found again from their flow runs.
        const { rows } = await client.query(`SELECT to_regclass('pgboss.job') AS "jobs"`);
        if (rows[0].jobs) await client.query("DELETE FROM pgboss.job");
        await client.query("COMMIT");
      },
    });
  });
}

async function hasData(client: pg.Client): Promise<boolean> {
  const applied = await appliedMigrations(client);
  try {
    pendingMigrations("postgres", applied);
  } catch {
    throw new Refusal(
      "conflict",
      "The database at DATABASE_URL was written by another version of Needs You, so this one cannot keep a safety copy of it. Restore into a new, empty database. Nothing was changed.",
    );
  }
  for (const { name } of tablesAfter(applied)) {
    if ((await client.query(`SELECT 1 FROM "${name}" LIMIT 1`)).rowCount) return true;
  }
  return false;
}
