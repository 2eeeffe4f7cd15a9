import type { Database, SqlTransaction } from "../../store/database.ts";
import type { Listener } from "./channel.ts";

/** Another server's change is not announced, so on PostgreSQL it takes this long to count. */
const SHARED_FRESH_MS = 1000;

const edits = new WeakMap<Database, number>();

/** Call it after adding, changing or removing a destination that a table holds. */
export function listenersChanged(db: Database): void {
  edits.set(db, (edits.get(db) ?? 0) + 1);
}

/** A channel's `listeners` from a query, kept in memory so that commits need not run it. */
export function storedListeners<Row, Item = Listener>(
  db: Database,
  sql: string,
  toListener: (row: Row) => Item,
) {
  let known: { edit: number | undefined; until: number; listeners: Item[] } | undefined;
  return async (tx: SqlTransaction) => {
    const edit = edits.get(db);
    if (!known || known.edit !== edit || known.until < Date.now()) {
      const until = db.dialect === "postgres" ? Date.now() + SHARED_FRESH_MS : Infinity;
      known = { edit, until, listeners: (await tx.query<Row>(sql, [])).map(toListener) };
    }
    return known.listeners;
  };
}
