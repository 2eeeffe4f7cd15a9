import { NO_PROJECT } from "../../store/flow-run.ts";
import type { Delivery } from "../../store/generated/sqlite/client.ts";
import type { Store } from "../../store/store.ts";
import { hiddenAmong } from "../../store/visibility.ts";
import type { Channel, Destination } from "./channel.ts";
import { DeliveryFailure } from "./failure.ts";
import type { Notice } from "./notices.ts";
import type { Claimed } from "./rows.ts";

export const TIMEOUT_MS = 20_000;
/** The delays between retries, which add up to about a day. */
const BACKOFF_SECONDS = [2, 10, 60, 300, 1800, 3600, 3 * 3600, 6 * 3600, 12 * 3600];
const LONGEST_RETRY_AFTER_MS = 24 * 3600_000;

function afterFailure({ message: error, final, retryAfterMs }: DeliveryFailure, attempts: number) {
  const now = Date.now();
  const seconds = BACKOFF_SECONDS[attempts - 1];
  if (final || seconds === undefined) return { error, status: "failed", endedAt: new Date(now) };
  if (retryAfterMs === undefined) {
    return { error, dueAt: new Date(now + seconds * 1000 * (1 + Math.random() / 5)) };
  }
  const dueAt = new Date(now + Math.min(Math.max(retryAfterMs, seconds * 1000), LONGEST_RETRY_AFTER_MS));
  return { error, dueAt, heldUntil: dueAt };
}

/** Decided when the message is due, since a session may have been shared or made private meanwhile. */
async function isHidden(
  store: Store,
  channel: Channel<{ type: string }> | undefined,
  to: Destination,
  { project_id, flow_run_id }: Partial<Pick<Notice, "project_id" | "flow_run_id">>,
) {
  if (project_id !== NO_PROJECT || flow_run_id === undefined) return false;
  return (await hiddenAmong(store, await channel?.readerOf?.(to), [flow_run_id])).size > 0;
}

/** Sends a claimed message once, and records how that went. */
export async function attempt(
  store: Store,
  channel: Channel<{ type: string }> | undefined,
  row: Claimed,
  closing: AbortSignal,
): Promise<void> {
  const {
    db: { prisma },
    logger,
  } = store;
  const destination = { id: row.destination, label: row.label };
  const message: { type: string; wait_id?: number; flow_run_id?: number } = JSON.parse(row.message);
  const stillOurs = { id: row.id, attempts: row.attempts };
  const release = (data: Partial<Delivery>) =>
    prisma.delivery.updateMany({ where: stillOurs, data: { ...data, claimed: false } });
  const key =
    message.wait_id === undefined
      ? undefined
      : { channel: row.channel, destination: row.destination, waitId: message.wait_id };
  try {
    const known = key && (await prisma.deliveryReference.findFirst({ where: key }));
    const hidden = await isHidden(store, channel, destination, message);
    const outcome = hidden
      ? "skipped"
      : await channel?.send({
          id: row.id,
          destination,
          message,
          signal: AbortSignal.any([closing, AbortSignal.timeout(TIMEOUT_MS)]),
          reference: known?.value,
          async remember(value) {
            if (!key) return;
            await prisma.deliveryReference.upsert({
              where: { channel_destination_waitId: key },
              create: { ...key, value, createdAt: new Date() },
              update: { value },
            });
          },
        });
    if (outcome === "sent") await release({ status: "sent", error: null, endedAt: new Date() });
    else await prisma.delivery.deleteMany({ where: stillOurs });
    if (known && message.type === "settled") await prisma.deliveryReference.deleteMany({ where: key });
  } catch (error) {
    if (closing.aborted) {
      await release({ dueAt: new Date(), attempts: row.attempts - 1 });
      return;
    }
    const expected = error instanceof DeliveryFailure;
    if (!expected) logger.error({ err: error, delivery: row.id }, "A delivery failed");
    const failure = expected ? error : new DeliveryFailure("It failed in the server; the log has the cause.");
    const next = afterFailure(failure, row.attempts);
    // Those behind it cannot go first. Moving them too spares each claim from reading past a long backlog.
    if (next.dueAt && row.thread !== null) {
      const { id, channel, destination, thread } = row;
      const behind = { channel, destination, thread, status: "pending", id: { gt: id }, claimed: false };
      await prisma.delivery.updateMany({ where: behind, data: { dueAt: next.dueAt } });
    }
    await release(next);
  }
}
