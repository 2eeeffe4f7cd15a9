import { recordAudit } from "../../auth/audit.ts";
import type { Member } from "../../auth/roles.ts";
import type { Store } from "../../store/store.ts";
import { hiddenAmong, type Viewer } from "../../store/visibility.ts";
import type { Sender } from "./outbox.ts";
import type { Address } from "./rows.ts";

const troubled = { status: { in: ["pending", "failed"] }, error: { not: null } };

/** Those that have been tried, the newest first. */
export async function listDeliveries(
  store: Store,
  { limit, cursor, viewer }: { limit: number; cursor?: number; viewer?: Viewer },
) {
  const rows = await store.db.prisma.delivery.findMany({
    where: { id: { lt: cursor }, OR: [{ status: "sent" }, troubled] },
    omit: { message: true },
    orderBy: { id: "desc" },
    take: limit + 1,
  });
  const hidden = await hiddenAmong(
    store,
    viewer,
    rows.flatMap(({ flowRunId }) => flowRunId ?? []),
  );
  const items = rows.slice(0, limit).map((row) => ({
    id: row.id,
    channel: row.channel,
    label: row.label,
    type: row.type,
    flow_run_id: hidden.has(row.flowRunId ?? 0) ? null : row.flowRunId,
    status: row.status as "sent" | "failed" | "pending",
    attempts: row.attempts,
    error: row.error,
    at: (row.endedAt ?? row.createdAt).toISOString(),
    next_at: row.status === "pending" ? row.dueAt.toISOString() : null,
  }));
  return { items, next_cursor: rows.length > limit ? String(items.at(-1)?.id) : null };
}

/** Each destination that has messages which did not get through, with the newest one's reason. */
export async function failingDestinations({ db: { prisma } }: Store) {
  const groups = await prisma.delivery.groupBy({
    by: ["channel", "destination"],
    where: troubled,
    _count: true,
    _max: { id: true },
  });
  const newest = await prisma.delivery.findMany({
    where: { id: { in: groups.flatMap(({ _max }) => _max.id ?? []) } },
    select: { id: true, channel: true, destination: true, label: true, error: true },
    orderBy: { id: "desc" },
  });
  const counts = new Map(groups.map(({ _max, _count }) => [_max.id, _count]));
  return newest.map(({ id, ...row }) => ({ ...row, count: counts.get(id) ?? 0 }));
}

/** Brings forward the messages that were put off with a failed one ahead of them. */
async function releaseQueued({ db, outbox }: Sender, address: Address): Promise<void> {
  const queued = { status: "pending", thread: { not: null }, error: null, claimed: false };
  await db.prisma.delivery.updateMany({ where: { ...address, ...queued }, data: { dueAt: new Date() } });
  outbox.wake();
}

const describe = (count: number, { channel, destination }: Address) =>
  `${count} to ${channel} ${destination}`;

/** Makes a destination's failed messages due now: all, or those with one of `errors`. Those being sent are left alone. */
export async function makeDue(server: Sender, address: Address, errors?: string[]): Promise<number> {
  const { count } = await server.db.prisma.delivery.updateMany({
    where: { ...address, ...troubled, ...(errors && { error: { in: errors } }), claimed: false },
    data: { status: "pending", attempts: 0, dueAt: new Date(), heldUntil: null, endedAt: null },
  });
  await releaseQueued(server, address);
  return count;
}

export async function retryDeliveries(server: Sender, admin: Member, address: Address) {
  const count = await makeDue(server, address);
  await recordAudit(server, admin, "deliveries_retried", describe(count, address));
  return { count };
}

export async function discardDeliveries(server: Sender, admin: Member, address: Address) {
  const { count } = await server.db.prisma.delivery.deleteMany({ where: { ...address, ...troubled } });
  await releaseQueued(server, address);
  await recordAudit(server, admin, "deliveries_discarded", describe(count, address));
  return { count };
}
