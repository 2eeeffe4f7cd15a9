import type { SqlTransaction, SqlValue } from "./database.ts";
import { manyRows } from "./many-rows.ts";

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
