import type { PrismaClient } from "./generated/sqlite/client.ts";

/** Both databases are queried through one client's type, so each query is written once. */
export type Prisma = PrismaClient;

export type SqlValue = string | number | Date | null;

/** One transaction on Prisma's own connection, for the hot commit. */
export type SqlTransaction = {
  /** Runs `sql`, whose parameters are written `?`, as a prepared statement, and returns any rows. */
  query<Row = never>(sql: string, parameters: SqlValue[]): Promise<Row[]> | Row[];
};

export type Database = {
  dialect: "sqlite" | "postgres";
  prisma: Prisma;
  /** One statement outside any transaction, for the most frequent reads. A time is returned in milliseconds. */
  query<Row>(sql: string, parameters: SqlValue[]): Promise<Row[]>;
  /** Resolves once the work is on disk. It must not use `prisma` or `query`, which wait for it on SQLite. */
  transaction<Result>(work: (tx: SqlTransaction) => Promise<Result>): Promise<Result>;
  close(): Promise<void>;
};

/** Prisma's own limits, of a few seconds, would fail sound transactions on a busy machine. */
export const transactionOptions = { maxWait: 60_000, timeout: 60_000 };
