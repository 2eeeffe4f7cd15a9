import type { SqlTransaction, SqlValue } from "./database.ts";

// Each row count is a prepared statement of its own, so their number is kept small.
const ROWS_PER_STATEMENT = 64;

/** A statement over many rows at once. `sql` is given the `VALUES` list, which is `row` once for each. */
export function manyRows<Returned = never>(row: string, sql: (values: string) => string) {
  const statements: string[] = [];
  return async (tx: SqlTransaction, rows: SqlValue[][]): Promise<Returned[]> => {
    const replies = [];
    for (let from = 0; from < rows.length; from += ROWS_PER_STATEMENT) {
      const some = rows.slice(from, from + ROWS_PER_STATEMENT);
      const statement = statements[some.length] ?? sql(some.map(() => row).join(", "));
      statements[some.length] = statement;
      replies.push(tx.query<Returned>(statement, ([] as SqlValue[]).concat(...some)));
    }
    return (await Promise.all(replies)).flat();
  };
}

/** Inserts rows within a commit. `ending` may add an ON CONFLICT or a RETURNING clause. */
export function rowInserter<const Column extends string, Returned = never>(
  table: string,
  columns: Column[],
  ending = "",
) {
  const names = columns.map((column) => `"${column}"`).join(", ");
  const insert = manyRows<Returned>(
    `(${columns.map(() => "?").join(", ")})`,
    (values) => `INSERT INTO "${table}" (${names}) VALUES ${values} ${ending}`,
  );
  return (tx: SqlTransaction, rows: Record<Column, SqlValue>[]) =>
    insert(
      tx,
      rows.map((row) => columns.map((column) => row[column])),
    );
}
