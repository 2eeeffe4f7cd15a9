import type { Database } from "../../store/database.ts";
import { rowInserter } from "../../store/insert-rows.ts";
import type { Destination } from "./channel.ts";

export type Address = { channel: string; destination: string };
export type Claimed = Address & {
  id: number;
  label: string;
  thread: string | null;
  message: string;
  attempts: number;
};

export type Placing = {
  /** Messages of one destination and thread are sent in order. */
  thread?: string;
  dueAt?: Date;
};

export const insertDeliveries = rowInserter("Delivery", [
  "channel",
  "destination",
  "label",
  "thread",
  "type",
  "flowRunId",
  "message",
  "status",
  "dueAt",
  "createdAt",
]);

export function deliveryRow(
  channel: string,
  { id: destination, label }: Destination,
  message: { type: string; flow_run_id?: number },
  { thread, dueAt }: Placing,
) {
  const createdAt = new Date();
  return {
    channel,
    destination,
    label,
    thread: thread ?? null,
    type: message.type,
    flowRunId: message.flow_run_id ?? null,
    message: JSON.stringify(message),
    status: "pending",
    dueAt: dueAt ?? createdAt,
    createdAt,
  };
}

// The outer test of "dueAt" is the guard: of two servers that pick one row, the second finds it moved.
const claimSql = `
  UPDATE "Delivery" SET "attempts" = "attempts" + 1, "claimed" = TRUE, "dueAt" = ?
  WHERE "status" = 'pending' AND "dueAt" <= ? AND "id" = (
    SELECT "id" FROM "Delivery" AS own
    WHERE "channel" = ? AND "destination" = ? AND "status" = 'pending' AND "dueAt" <= ? AND NOT EXISTS (
      SELECT 1 FROM "Delivery" AS earlier
      WHERE earlier."thread" = own."thread" AND earlier."status" = 'pending' AND earlier."id" < own."id"
        AND earlier."channel" = own."channel" AND earlier."destination" = own."destination")
    ORDER BY "dueAt", "id" LIMIT 1)
  AND NOT EXISTS (SELECT 1 FROM "Delivery" WHERE "heldUntil" > ? AND "channel" || '' = ? AND "destination" = ?)
  RETURNING "id", "channel", "destination", "label", "thread", "message", "attempts"`;

/**
 * Takes the destination's longest due message that is first in its thread, for `leaseMs`.
 * `|| ''` keeps SQLite on the hold's index, so that a long queue is not read for each row.
 */
export async function claimNext(
  db: Database,
  { channel, destination }: Address,
  leaseMs: number,
): Promise<Claimed | undefined> {
  const now = new Date();
  const leaseEnd = new Date(now.getTime() + leaseMs);
  const parameters = [leaseEnd, now, channel, destination, now, now, channel, destination];
  const [row] = await db.transaction(async (tx) => tx.query<Claimed>(claimSql, parameters));
  return row;
}

/** Puts off the notices of a flow run's wait that have not gone out yet. */
export async function postponeWaitNotices(
  { prisma }: Database,
  flowRunId: number,
  dueAt: Date,
): Promise<void> {
  const unsent = { status: "pending", type: "wait", flowRunId, attempts: 0, dueAt: { lt: dueAt } };
  await prisma.delivery.updateMany({ where: unsent, data: { dueAt } });
}
