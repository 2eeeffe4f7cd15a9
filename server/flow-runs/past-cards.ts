import { actionNames } from "../engine/actions.ts";
import type { EventOf, HistoryEvent } from "../engine/events.ts";
import { hostRulesIn } from "../engine/failure.ts";
import type { PermissionRequest, Rule } from "../engine/permission.ts";
import type { Store } from "../store/store.ts";

/** A wait that history records. `closing` is the event that ended it, unless it is still open. */
export type PastCard = {
  flowRunId: number;
  flow: string;
  flowHash: string;
  wait: EventOf<"wait">;
  /** What an agent asked permission for. */
  request?: PermissionRequest;
  /** What "allow always" would have saved. */
  rules?: Rule[];
  closing?: HistoryEvent;
};

const closings = new Set<string>([
  ...actionNames.filter((action) => action !== "propose"),
  ...["wait", "wait_timed_out", "budget_freed", "admitted", "run_lost", "ended"],
]);
const TYPES = [...closings, "permission_asked"].map((type) => `'${type}'`);

type Row = { id: number | bigint; flow: string; flowHash: string; event: string };

/** The cards of these flow runs and of all their children. Pauses are left out, since a person asked for them. */
export async function readPastCards({ db }: Store, ids: number[]): Promise<PastCard[]> {
  if (ids.length === 0) return [];
  // Only integers and our own names go into the text.
  const rows = await db.prisma.$queryRawUnsafe<Row[]>(`
    WITH RECURSIVE "family" AS (
      SELECT "id", "flow", "flowHash" FROM "FlowRun" WHERE "id" IN (${ids})
      UNION
      SELECT child."id", child."flow", child."flowHash" FROM "family" JOIN "FlowRun" child ON child."parentId" = "family"."id")
    SELECT "id", "flow", "flowHash", COALESCE("brief", "data") AS "event"
    FROM "family" JOIN "HistoryEvent" ON "flowRunId" = "id" WHERE "type" IN (${TYPES}) ORDER BY "id", "seq"`);

  const cards: PastCard[] = [];
  let before: HistoryEvent | undefined;
  for (const { id, flow, flowHash, ...row } of rows) {
    const event: HistoryEvent = JSON.parse(row.event);
    const flowRunId = Number(id);
    const last = cards.at(-1);
    if (last?.flowRunId === flowRunId && closings.has(event.type)) last.closing ??= event;
    if (event.type === "wait" && event.cause !== "paused") {
      const asked = before?.type === "permission_asked" && before.seq === event.seq - 1 ? before : undefined;
      const request = asked?.request;
      const rules = request || event.cause !== "permission" ? request?.rules : hostRulesIn(event.question);
      cards.push({ flowRunId, flow, flowHash, wait: event, request, rules });
    }
    before = event;
  }
  return cards;
}

/** How long at least one of these cards was open, up to `until`. Cards that wait side by side count once. */
export function waitingMs(cards: PastCard[], until: number): number {
  let [total, counted] = [0, 0];
  for (const { wait, closing } of cards.toSorted((a, b) => a.wait.at - b.wait.at)) {
    const end = Math.min(closing?.at ?? until, until);
    total += Math.max(0, end - Math.max(wait.at, counted));
    counted = Math.max(counted, end);
  }
  return total;
}
