import type { Store } from "../../store/store.ts";
import { inTurn } from "../../workspace/in-turn.ts";

/** For a decision that spans several flow runs, such as a count or a search for cycles. No other process makes one meanwhile. */
export function inBacklogTurn<Result>({ db, dataDir }: Store, work: () => Promise<Result>): Promise<Result> {
  return inTurn(`backlog ${dataDir}`, () =>
    db.dialect === "sqlite"
      ? work()
      : db.transaction(async (tx) => {
          await tx.query(`SELECT 1 FROM pg_advisory_xact_lock(hashtext(current_schema() || ' backlog'))`, []);
          return work();
        }),
  );
}
