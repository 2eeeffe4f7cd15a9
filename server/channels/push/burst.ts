import type { PushDevice } from "../../store/generated/sqlite/client.ts";
import type { Store } from "../../store/store.ts";
import type { Destination } from "../outbox/channel.ts";
import type { Outbox } from "../outbox/outbox.ts";

/** Alerts less than this apart are one burst. Past its first few, a summary stands for the rest. */
const BURST_GAP_MS = 60_000;
const BURST_ALERTS = 5;
const SUMMARY_GATHERS_MS = 3000;
const SUMMARY_GAP_MS = 5 * 60_000;

function burstSoFar({ burstAt, burstCount }: PushDevice): number {
  return burstAt && Date.now() - burstAt.getTime() < BURST_GAP_MS ? burstCount : 0;
}

export function isFlooded(device: PushDevice): boolean {
  return burstSoFar(device) >= BURST_ALERTS;
}

export async function countAlert({ db }: Store, device: PushDevice, summaryAt?: Date): Promise<void> {
  const data = { burstAt: new Date(), burstCount: burstSoFar(device) + 1, summaryAt };
  await db.prisma.pushDevice.updateMany({ where: { id: device.id }, data });
}

/** Makes sure that a summary is queued, so that no wait goes unannounced. */
export async function leaveToSummary(store: Store, outbox: Outbox, device: PushDevice, to: Destination) {
  const last = device.summaryAt?.getTime() ?? 0;
  if (last > Date.now()) return countAlert(store, device);
  const dueAt = new Date(Math.max(Date.now() + SUMMARY_GATHERS_MS, last + SUMMARY_GAP_MS));
  await outbox.enqueue("push", to, { type: "summary" }, { dueAt });
  await countAlert(store, device, dueAt);
}
