import { DAY_MS } from "../flows/duration.ts";
import type { Store } from "../store/store.ts";

/** Removes expired sign-ins and links, and old records of deliveries and chat. Returns how many rows that was. */
export async function expireRows({ db: { prisma } }: Store, now: number): Promise<number> {
  const daysAgo = (days: number) => ({ lt: new Date(now - days * DAY_MS) });
  const deleted = [
    await prisma.session.deleteMany({ where: { expiresAt: daysAgo(0) } }),
    await prisma.link.deleteMany({ where: { expiresAt: daysAgo(0) } }),
    await prisma.delivery.deleteMany({ where: { status: "sent", endedAt: daysAgo(3) } }),
    await prisma.delivery.deleteMany({ where: { status: "failed", endedAt: daysAgo(30) } }),
    await prisma.deliveryReference.deleteMany({ where: { createdAt: daysAgo(180) } }),
    await prisma.chatMessage.deleteMany({ where: { receivedAt: daysAgo(7) } }),
    await prisma.chatUser.deleteMany({ where: { seenAt: daysAgo(90) } }),
  ];
  return deleted.reduce((sum, { count }) => sum + count, 0);
}
