import { join } from "node:path";
import { PrismaPg } from "@prisma/adapter-pg";
import pg from "pg";
import { Refusal } from "../../errors.ts";
import {
  type Database,
  type Prisma,
  type SqlTransaction,
  type SqlValue,
  transactionOptions,
} from "../database.ts";
import { PrismaClient } from "../generated/postgres/client.ts";
import { type AppliedMigration, migrationSql, pendingMigrations } from "../migrate.ts";
import type { StorePlace } from "../store.ts";
import { cannotOpen } from "./cannot-open.ts";

export const MIGRATION_LOCK = "hashtext('needs-you migrations')";

// The driver would write and read times in the local zone. Prisma's columns hold UTC, with no zone.
const asParameter = (value: SqlValue) => (value instanceof Date ? value.toISOString() : value);
const types = new pg.TypeOverrides();
types.setTypeParser(pg.types.builtins.TIMESTAMP, (text: string) => Date.parse(`${text.replace(" ", "T")}Z`));

export async function openPostgres(url: string, dataDir: string): Promise<Database> {
  const pool = new pg.Pool({
    connectionString: url,
    application_name: "needs-you",
    connectionTimeoutMillis: 15_000,
    keepAlive: true,
    // A commit sends its next statement while the database still works on the last.
    pipeline: true,
    keepAliveInitialDelayMillis: 10_000,
    // A process that is frozen or cut off in mid-commit must not keep its rows locked.
    // PgBouncer refuses this as a startup parameter, so it is set afterwards.
    onConnect: (client) => client.query("SET idle_in_transaction_session_timeout = '10s'"),
  });
  // A lost connection fails its query and leaves the pool; with no listener, its event would end the process.
  pool.on("error", () => {});
  pool.on("connect", (client) => client.on("error", () => {}));

  try {
    await inTransaction(pool, (_tx, client) => migrate(client, { dataDir, databaseUrl: url }));
  } catch (error) {
    await pool.end();
    throw error instanceof Refusal ? error : cannotOpen(error);
  }

  const prisma = new PrismaClient({ adapter: new PrismaPg(pool), transactionOptions });
  return {
    dialect: "postgres",
    prisma: prisma as unknown as Prisma,
    // Unnamed, so that it is planned for its own values, and leaves the named statements to commits.
    query: async (sql, parameters) =>
      (await pool.query({ text: numbered(sql), values: parameters.map(asParameter), types })).rows,
    transaction: (work) => inTransaction(pool, work),
    async close() {
      await prisma.$disconnect();
      if (!pool.ending) await pool.end();
    },
  };
}

async function migrate(client: pg.ClientBase, place: StorePlace): Promise<void> {
  await client.query(`SELECT pg_advisory_xact_lock(${MIGRATION_LOCK})`);
  await applyMigrations(client, async (next) => {
    // The backup has a connection of its own, and this one stands idle meanwhile.
    await client.query("SET LOCAL idle_in_transaction_session_timeout = 0");
    const { backupName, backupsFolder, writeBackup } = await import("../backup/write-backup.ts");
    await writeBackup(place, join(backupsFolder(place.dataDir), backupName(`before-${next}`)));
  });
}

/** For a transaction that holds `MIGRATION_LOCK`. `backUp` is called if there are both data and something to do. */
export async function applyMigrations(client: pg.ClientBase, backUp?: (next: string) => Promise<void>) {
  await client.query(migrationSql.createTable);
  const { rows } = await client.query<AppliedMigration>(migrationSql.list);
  const pending = pendingMigrations("postgres", rows);
  if (rows.length > 0 && pending[0]) await backUp?.(pending[0].name);
  for (const { name, sql, checksum } of pending) {
    await client.query(sql);
    await client.query(numbered(migrationSql.record), [name, checksum]);
  }
}

async function inTransaction<Result>(
  pool: pg.Pool,
  work: (tx: SqlTransaction, client: pg.PoolClient) => Promise<Result>,
): Promise<Result> {
  const client = await pool.connect();
  let open = true;
  let broken = false;
  let firstError: unknown;
  async function query<Row>(sql: string, parameters: SqlValue[]): Promise<Row[]> {
    if (!open) throw new Error("The transaction has ended.");
    try {
      return (await client.query({ ...statementFor(sql), values: parameters.map(asParameter) })).rows;
    } catch (error) {
      // Those that were sent after it only say that the transaction is aborted.
      firstError ??= error;
      throw firstError;
    }
  }

  try {
    const [, result] = await Promise.all([client.query("BEGIN"), work({ query }, client)]).finally(() => {
      open = false;
    });
    // After a failed statement, PostgreSQL answers COMMIT with a rollback and no error.
    const { command } = await client.query("COMMIT");
    if (command !== "COMMIT") throw new Error("The transaction was rolled back after a failed statement.");
    return result;
  } catch (error) {
    await client.query("ROLLBACK").catch(() => {
      broken = true;
    });
    throw error;
  } finally {
    client.release(broken);
  }
}

function numbered(sql: string): string {
  let count = 0;
  return sql.replace(/'[^']*'|"[^"]*"|\?/g, (match) => (match === "?" ? `$${++count}` : match));
}

const statements = new Map<string, { name: string; text: string }>();
// Each connection keeps every named statement for good.
const maxNamedStatements = 500;

function statementFor(sql: string): { name?: string; text: string } {
  const known = statements.get(sql);
  if (known) return known;
  const text = numbered(sql);
  if (statements.size >= maxNamedStatements) return { text };
  const statement = { name: `s${statements.size}`, text };
  statements.set(sql, statement);
  return statement;
}
