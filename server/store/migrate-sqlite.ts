import { mkdirSync } from "node:fs";
import { dirname, join } from "node:path";
import Sqlite from "better-sqlite3";
import { type AppliedMigration, migrationSql, pendingMigrations } from "./migrate.ts";

export function migrateSqlite(connection: Sqlite.Database): void {
  connection.exec(migrationSql.createTable);
  const list = connection.prepare<[], AppliedMigration>(migrationSql.list);
  if (pendingMigrations("sqlite", list.all()).length === 0) return;

  const migrate = connection.transaction(() => {
    // Read again under the write lock: another process may have come first.
    const applied = list.all();
    const pending = pendingMigrations("sqlite", applied);
    if (applied.length > 0 && pending[0]) backUp(connection.name, pending[0].name);
    for (const { name, sql, checksum } of pending) {
      connection.exec(sql);
      connection.prepare(migrationSql.record).run(name, checksum);
    }
  });

  // A migration rebuilds a table by dropping it, which would cascade, and the pragma that it
  // carries against this has no effect inside a transaction.
  connection.pragma("foreign_keys = OFF");
  migrate.immediate();
  connection.pragma("foreign_keys = ON");
}

/** Copies through a second connection, since VACUUM cannot run inside the migration's transaction. */
function backUp(file: string, migration: string): void {
  const folder = join(dirname(file), "backups");
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const reader = new Sqlite(file, { readonly: true });
  try {
    reader.prepare("VACUUM INTO ?").run(join(folder, `before-${migration}-${Date.now()}.db`));
  } finally {
    reader.close();
  }
}
