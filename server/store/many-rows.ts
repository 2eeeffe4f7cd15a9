import type { Database, SqlTransaction, SqlValue } from "./database.ts";

// Each row count is a prepared statement of its own, so their number is kept small.
const ROWS_PER_STATEMENT = 64;

/**
 * A statement over any number of rows. `sql` is given a list for `VALUES` or `IN`, which is `row` once for each.
 * `leading` are the parameters that come before the list.
 */
export function manyRows<Returned = never>(row: string, sql: (list: string) => string) {
  const statements: string[] = [];
  return async (
    on: SqlTransaction | Database,
    rows: SqlValue[][] | SqlValue[],
    leading: SqlValue[] = [],
  ): Promise<Returned[]> => {
    if (rows.length === 0) return [];
    const replies = [];
    for (let from = 0; from < rows.length; from += ROWS_PER_STATEMENT) {
      const some = rows.slice(from, from + ROWS_PER_STATEMENT);
      const statement = statements[some.length] ?? sql(some.map(() => row).join(", "));
      statements[some.length] = statement;
      replies.push(on.query<Returned>(statement, leading.concat(...some)));
    }
    return ([] as Returned[]).concat(...(await Promise.all(replies)));
  };
}
