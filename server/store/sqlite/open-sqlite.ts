import { closeSync, existsSync, openSync } from "node:fs";
import { setTimeout } from "node:timers/promises";
import Sqlite from "better-sqlite3";
import { messageOf, Refusal } from "../../errors.ts";
import { sqliteFile } from "../data-folder.ts";
import { type Database, type SqlValue, transactionOptions } from "../database.ts";
import { PrismaClient } from "../generated/sqlite/client.ts";
import { migrateSqlite } from "./migrate-sqlite.ts";
import { sqliteAdapter } from "./sqlite-adapter.ts";
import { SqliteConnection } from "./sqlite-connection.ts";

const busyTimeoutMs = 15_000;

export async function openSqlite(dataDir: string): Promise<Database> {
  const connection = new SqliteConnection(await openFile(sqliteFile(dataDir)));
  const prisma = new PrismaClient({ adapter: sqliteAdapter(connection), transactionOptions });

  function query<Row>(sql: string, parameters: SqlValue[]): Row[] {
    const statement = connection.prepare(sql);
    const values = parameters.map((value) => (value instanceof Date ? value.getTime() : value));
    if (statement.reader) return statement.safeIntegers(false).raw(false).all(values) as Row[];
    statement.run(values);
    return [];
  }

  return {
    dialect: "sqlite",
    prisma,
    query: (sql, values) => connection.alone(() => query(sql, values)),
    async transaction(work) {
      const transaction = await connection.begin();
      try {
        const result = await work({ query: (sql, values) => transaction.run(() => query(sql, values)) });
        transaction.commit();
        return result;
      } finally {
        transaction.end();
      }
    },
    async close() {
      await prisma.$disconnect();
      await connection.close();
    },
  };
}

async function openFile(file: string): Promise<Sqlite.Database> {
  let driver: Sqlite.Database | undefined;
  try {
    // SQLite gives its other files this one's mode.
    if (!existsSync(file)) closeSync(openSync(file, "a", 0o600));
    driver = new Sqlite(file, { timeout: busyTimeoutMs });
    await enterWalMode(driver);
    driver.pragma("synchronous = FULL");
    migrateSqlite(driver);
    // An update of many indexes would otherwise spill its statement journal into a temporary file.
    driver.pragma("temp_store = MEMORY");
    // An fsync costs more while the log file still grows, and a checkpoint holds up the commit that starts it.
    driver.pragma("wal_autocheckpoint = 400");
    return driver;
  } catch (error) {
    driver?.close();
    if (error instanceof Refusal) throw error;
    throw new Refusal("unavailable", `Cannot open the database ${file}: ${messageOf(error)}`);
  }
}

/** When two processes switch a new file at once, SQLite fails one without waiting. */
async function enterWalMode(driver: Sqlite.Database): Promise<void> {
  const deadline = Date.now() + busyTimeoutMs;
  for (;;) {
    try {
      driver.pragma("journal_mode = WAL");
      return;
    } catch (error) {
      const busy = error instanceof Sqlite.SqliteError && error.code.startsWith("SQLITE_BUSY");
      if (!busy || Date.now() > deadline) throw error;
      await setTimeout(20);
    }
  }
}
