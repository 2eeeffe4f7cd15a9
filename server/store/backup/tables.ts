import Sqlite from "better-sqlite3";
import { migrationSql, pendingMigrations } from "../migrate.ts";

export type Column = { name: string; type: string };
/** `serial` is the column whose values the database counts up. */
export type Table = { name: string; columns: Column[]; serial: string | undefined };

export const quoted = (names: { name: string }[]) => names.map(({ name }) => `"${name}"`).join(", ");

export const hasTable = (copy: Sqlite.Database, name: string) =>
  copy.prepare("SELECT 1 FROM sqlite_schema WHERE name = ?").get(name) !== undefined;

/** Gives an empty SQLite database the tables that these migrations lead to. */
export function createTables(copy: Sqlite.Database, applied: { name: string }[]): void {
  copy.exec(migrationSql.createTable);
  for (const { name, sql, checksum } of pendingMigrations("sqlite", [])) {
    if (!applied.some((migration) => migration.name === name)) continue;
    copy.exec(sql);
    copy.prepare(migrationSql.record).run(name, checksum);
  }
}

/**
 * The tables that these migrations make, each after those that it refers to. They are read from the
 * migrations themselves, so a new table cannot be forgotten, and another program's is never touched.
 */
export function tablesAfter(applied: { name: string }[]): Table[] {
  const scratch = new Sqlite(":memory:");
  try {
    createTables(scratch, applied);
    const definitions = new Map(
      scratch
        .prepare<[], [string, string]>(
          `SELECT name, sql FROM sqlite_schema WHERE type = 'table' AND name NOT IN ('Migration', 'sqlite_sequence')`,
        )
        .raw()
        .all(),
    );
    const ordered: Table[] = [];
    const add = (name: string) => {
      const sql = definitions.get(name);
      if (!definitions.delete(name)) return;
      for (const { table } of scratch.pragma(`foreign_key_list("${name}")`) as { table: string }[])
        add(table);
      const columns = scratch.pragma(`table_info("${name}")`) as (Column & { pk: number })[];
      const serial = sql?.includes("AUTOINCREMENT") ? columns.find(({ pk }) => pk)?.name : undefined;
      ordered.push({ name, columns, serial });
    };
    for (const name of definitions.keys()) add(name);
    return ordered;
  } finally {
    scratch.close();
  }
}

/** Makes a table's next id follow `value`, unless it is already past it. */
export function raiseSequence(copy: Sqlite.Database, table: string, value: number): void {
  const { changes } = copy
    .prepare("UPDATE sqlite_sequence SET seq = MAX(seq, ?) WHERE name = ?")
    .run(BigInt(value), table);
  if (changes === 0) copy.prepare("INSERT INTO sqlite_sequence VALUES (?, ?)").run(table, BigInt(value));
}

export function readSequences(copy: Sqlite.Database): Map<string, number> {
  return new Map(copy.prepare<[], [string, number]>("SELECT name, seq FROM sqlite_sequence").raw().all());
}
