import type Sqlite from "better-sqlite3";
import pg from "pg";
import { type AppliedMigration, migrationSql } from "../migrate.ts";
import { cannotOpen } from "../postgres/cannot-open.ts";
import {
  type Column,
  createTables,
  quoted,
  raiseSequence,
  readSequences,
  type Table,
  tablesAfter,
} from "./tables.ts";

const VALUES_AT_ONCE = 10_000;
const CHARACTERS_AT_ONCE = 2_000_000;

/** A connection of its own, which neither migrates nor is ended for standing idle. */
export async function withConnection<Result>(url: string, work: (client: pg.Client) => Promise<Result>) {
  const client = new pg.Client({
    connectionString: url,
    application_name: "needs-you backup",
    connectionTimeoutMillis: 15_000,
  });
  client.on("error", () => {});
  await client.connect().catch((error) => Promise.reject(cannotOpen(error)));
  return work(client).finally(() => client.end());
}

export async function appliedMigrations(client: pg.ClientBase): Promise<AppliedMigration[]> {
  const { rows } = await client.query(`SELECT to_regclass('"Migration"') IS NOT NULL AS "exists"`);
  return rows[0].exists ? (await client.query<AppliedMigration>(migrationSql.list)).rows : [];
}

/** Copies one moment of the database into an empty SQLite one, a row at a time. Writers are not held up. */
export async function dumpPostgres(client: pg.Client, copy: Sqlite.Database): Promise<void> {
  await client.query("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY");
  const applied = await appliedMigrations(client);
  createTables(copy, applied);
  copy.exec("PRAGMA foreign_keys = OFF; BEGIN");
  for (const table of tablesAfter(applied)) {
    await dumpTable(client, copy, table);
    if (!table.serial) continue;
    const { rows } = await client.query(
      `SELECT "last_value" FROM pg_sequences
       WHERE format('%I.%I', "schemaname", "sequencename") = pg_get_serial_sequence($1, $2)`,
      [`"${table.name}"`, table.serial],
    );
    raiseSequence(copy, table.name, Number(rows[0]?.last_value ?? 0));
  }
  copy.exec("COMMIT");
  await client.query("COMMIT");
}

function asSqliteHoldsIt({ name, type }: Column): string {
  if (type === "DATETIME") return `CAST(round(EXTRACT(EPOCH FROM "${name}") * 1000) AS FLOAT)`;
  return type === "BOOLEAN" ? `CAST("${name}" AS INTEGER)` : `"${name}"`;
}

function dumpTable(client: pg.Client, copy: Sqlite.Database, { name, columns }: Table): Promise<void> {
  // A migration may have put in rows of its own.
  copy.exec(`DELETE FROM "${name}"`);
  const insert = copy.prepare(
    `INSERT INTO "${name}" (${quoted(columns)}) VALUES (${columns.map(() => "?")})`,
  );
  const select: pg.QueryArrayConfig = {
    text: `SELECT ${columns.map(asSqliteHoldsIt)} FROM "${name}"`,
    rowMode: "array",
  };
  return new Promise((resolve, reject) => {
    // With a listener for rows, the driver keeps none of them.
    client
      .query(new pg.Query(select))
      .on("row", (row) => {
        try {
          insert.run(row);
        } catch (error) {
          reject(error);
        }
      })
      .on("error", reject)
      .on("end", () => resolve());
  });
}

/** Replaces the rows and sequences of every table with the copy's, inside the caller's transaction. */
export async function loadPostgres(client: pg.Client, copy: Sqlite.Database): Promise<void> {
  const tables = tablesAfter(await appliedMigrations(client));
  // Restarting a sequence also makes the `setval` below part of the transaction.
  await client.query(`TRUNCATE ${quoted(tables)} RESTART IDENTITY`);
  const sequences = readSequences(copy);
  for (const table of tables) {
    await loadTable(client, copy, table);
    const last = sequences.get(table.name);
    if (!last) continue;
    await client.query("SELECT setval(pg_get_serial_sequence($1, $2), $3)", [
      `"${table.name}"`,
      table.serial,
      last,
    ]);
  }
  await client.query(`ANALYZE ${quoted(tables)}`);
}

function asPostgresTakesIt(value: unknown, { type }: Column): unknown {
  if (value !== null && type === "DATETIME") return new Date(value as number).toISOString();
  // PostgreSQL's text cannot hold NUL. Results and logs are JSON, where it is escaped and so survives.
  return typeof value === "string" ? value.replaceAll("\0", "\uFFFD") : value;
}

async function loadTable(client: pg.Client, copy: Sqlite.Database, { name, columns }: Table): Promise<void> {
  const values: unknown[] = [];
  const rows: string[] = [];
  let characters = 0;
  async function send() {
    const text = `INSERT INTO "${name}" (${quoted(columns)}) VALUES ${rows.splice(0)}`;
    await client.query(text, values.splice(0));
    characters = 0;
  }
  for (const row of copy
    .prepare<[], unknown[]>(`SELECT ${quoted(columns)} FROM "${name}"`)
    .raw()
    .iterate()) {
    rows.push(
      `(${columns.map((column, index) => `$${values.push(asPostgresTakesIt(row[index], column))}`)})`,
    );
    for (const value of row)
      if (typeof value === "string" || value instanceof Buffer) characters += value.length;
    if (values.length >= VALUES_AT_ONCE || characters >= CHARACTERS_AT_ONCE) await send();
  }
  if (rows.length > 0) await send();
}
