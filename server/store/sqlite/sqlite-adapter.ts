import { PrismaBetterSqlite3 } from "@prisma/adapter-better-sqlite3";
import type { SqlDriverAdapterFactory } from "@prisma/client/runtime/client";
import type { SqliteConnection } from "./sqlite-connection.ts";

/** Prisma's own adapter converts values and errors; statements go through our connection and its lock. */
export function sqliteAdapter(connection: SqliteConnection): SqlDriverAdapterFactory {
  const factory = new PrismaBetterSqlite3({ url: ":memory:" }, { timestampFormat: "unixepoch-ms" });
  const names = { provider: factory.provider, adapterName: factory.adapterName } as const;

  async function connect(): ReturnType<SqlDriverAdapterFactory["connect"]> {
    const stock = await factory.connect();
    await stock.dispose();
    Object.assign(stock, { client: cachingClient(connection) });
    return {
      ...names,
      queryRaw: (query) => connection.alone(() => stock.queryRaw(query)),
      executeRaw: (query) => connection.alone(() => stock.executeRaw(query)),
      executeScript: () => Promise.reject(new Error("Scripts run only as migrations.")),
      dispose: async () => {},
      async startTransaction() {
        const transaction = await connection.begin();
        return {
          ...names,
          // Prisma then leaves COMMIT and ROLLBACK to the two methods below.
          options: { usePhantomQuery: true },
          queryRaw: async (query) => transaction.run(() => stock.queryRaw(query)),
          executeRaw: async (query) => transaction.run(() => stock.executeRaw(query)),
          rollback: async () => transaction.end(),
          async commit() {
            try {
              transaction.commit();
            } finally {
              transaction.end();
            }
          },
        };
      },
    };
  }
  return { ...names, connect };
}

/** The part of the driver that the stock adapter calls. The driver's `bind` is permanent, so ours only stores the values. */
function cachingClient(connection: SqliteConnection) {
  return {
    prepare: (sql: string) => ({
      bind(values: unknown[]) {
        const statement = connection.prepare(sql).safeIntegers(true);
        return {
          reader: statement.reader,
          columns: () => statement.columns(),
          run: () => statement.run(values),
          raw: () => ({ all: () => statement.raw(true).all(values) }),
        };
      },
    }),
  };
}
