import { existsSync } from "node:fs";
import Sqlite from "better-sqlite3";
import { messageOf, Refusal } from "../errors.ts";
import { sqliteFile } from "../store/data-folder.ts";
import { type AppliedMigration, migrationSql, pendingMigrations } from "../store/migrate.ts";
import { checkDatabaseUrl } from "../store/open-database.ts";
import type { StorePlace } from "../store/store.ts";
import type { Check } from "./diagnose.ts";
import { checkLastDatabase } from "./last-database.ts";

export function sqliteMigrations(connection: Sqlite.Database): AppliedMigration[] {
  const isOurs = connection.prepare("SELECT 1 FROM sqlite_schema WHERE name = 'Migration'").get();
  return isOurs ? connection.prepare<[], AppliedMigration>(migrationSql.list).all() : [];
}

/** None for a database that has never been used. Unlike opening the store, this makes and migrates nothing. */
export async function readMigrations({ dataDir, databaseUrl }: StorePlace): Promise<AppliedMigration[]> {
  checkDatabaseUrl(databaseUrl);
  checkLastDatabase({ dataDir, databaseUrl });
  if (databaseUrl) {
    const { appliedMigrations, withConnection } = await import("../store/backup/postgres-rows.ts");
    return withConnection(databaseUrl, appliedMigrations);
  }
  const file = sqliteFile(dataDir);
  if (!existsSync(file)) return [];
  let connection: Sqlite.Database | undefined;
  try {
    connection = new Sqlite(file, { timeout: 15_000 });
    return sqliteMigrations(connection);
  } catch (error) {
    throw new Refusal("unavailable", `Cannot open the database ${file}: ${messageOf(error)}`);
  } finally {
    connection?.close();
  }
}

export async function checkDatabase(place: StorePlace): Promise<Check> {
  const where = place.databaseUrl ? "PostgreSQL at DATABASE_URL" : `SQLite in ${sqliteFile(place.dataDir)}`;
  try {
    const applied = await readMigrations(place);
    const pending = pendingMigrations(place.databaseUrl ? "postgres" : "sqlite", applied);
    const next = applied.length === 0 ? "set up" : "backed up and migrated";
    return {
      name: "Database",
      found: pending.length > 0 ? `${where}, to be ${next} at the next start` : where,
      problem: null,
    };
  } catch (error) {
    return { name: "Database", found: where, problem: messageOf(error) };
  }
}
