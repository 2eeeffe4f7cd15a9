import type Sqlite from "better-sqlite3";
import { LRUCache } from "lru-cache";

/**
 * The one connection, behind one lock. Without the lock, a statement sent while a transaction is
 * open would join it: it would read uncommitted rows, and vanish with a rollback.
 */
export class SqliteConnection {
  readonly #driver: Sqlite.Database;
  /** Resolves when all who have asked for the lock so far have released it. */
  #free = Promise.resolve();
  readonly #statements = new LRUCache<string, Sqlite.Statement>({
    max: 500,
    maxSize: 1_000_000,
    sizeCalculation: (_statement, sql) => sql.length,
  });

  constructor(driver: Sqlite.Database) {
    this.#driver = driver;
  }

  /** Use the statement only inside `alone` or a transaction's `run`. */
  prepare(sql: string): Sqlite.Statement {
    let statement = this.#statements.get(sql);
    if (!statement) {
      statement = this.#driver.prepare(sql);
      this.#statements.set(sql, statement);
    }
    return statement;
  }

  async alone<Result>(work: () => Result | Promise<Result>): Promise<Result> {
    const release = await this.#lock();
    try {
      return await work();
    } finally {
      release();
    }
  }

  #lock(): Promise<() => void> {
    const { promise, resolve } = Promise.withResolvers<void>();
    const locked = this.#free.then(() => resolve);
    this.#free = promise;
    return locked;
  }

  /** Holds the lock until `end`, which rolls back whatever was not committed. */
  async begin() {
    const release = await this.#lock();
    try {
      // A deferred transaction fails, instead of waiting, when another process writes first.
      this.prepare("BEGIN IMMEDIATE").run();
    } catch (error) {
      release();
      throw error;
    }

    let open = true;
    let lastError: unknown;
    const run = <Result>(work: () => Result): Result => {
      if (!open) throw new Error("The transaction has ended.");
      // SQLite rolls back by itself after some errors, such as a full disk.
      if (!this.#driver.inTransaction) throw lastError ?? new Error("The transaction has ended.");
      try {
        return work();
      } catch (error) {
        lastError = error;
        throw error;
      }
    };
    const end = () => {
      if (!open) return;
      open = false;
      try {
        if (this.#driver.inTransaction) this.prepare("ROLLBACK").run();
      } finally {
        release();
      }
    };
    return { run, end, commit: () => run(() => this.prepare("COMMIT").run()) };
  }

  async close(): Promise<void> {
    await this.alone(() => this.#driver.close());
  }
}
