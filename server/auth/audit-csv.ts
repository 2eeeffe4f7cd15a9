import { setImmediate } from "node:timers/promises";
import type { Store } from "../store/store.ts";
import { csvRows } from "../text/csv.ts";
import { readAudit } from "./audit.ts";

const columns = ["id", "at", "actor", "action", "flow_run_id", "detail"];

/** The whole audit log, a page at a time. */
export async function* auditCsv(store: Store): AsyncGenerator<string> {
  let cursor: string | null = null;
  do {
    const first = cursor === null;
    const page = await readAudit(store, { limit: 1000, cursor: first ? null : Number(cursor) });
    yield csvRows(page.items, columns, first);
    cursor = page.next_cursor;
    await setImmediate();
  } while (cursor !== null);
}
