import { LRUCache } from "lru-cache";
import type { Store } from "../../store/store.ts";
import { DeliveryFailure } from "../outbox/failure.ts";
import { repliesOf } from "./chat-channel.ts";
import type { Group, ServiceName } from "./service.ts";
import { services } from "./services.ts";

const CHECK_MS = 3000;

/** By a service's settings. The settings page asks every few seconds. */
const checks = new LRUCache<string, Promise<string | null>>({ max: 20, ttl: 60_000 });

async function checkToken(group: Group): Promise<string | null> {
  try {
    await group.identify?.(AbortSignal.timeout(CHECK_MS));
    return null;
  } catch (error) {
    if (!(error instanceof DeliveryFailure)) throw error;
    return `The bot's token could not be confirmed. ${error.message}`;
  }
}

async function lastFailure({ db }: Store, service: ServiceName): Promise<string | null> {
  const last = await db.prisma.delivery.findFirst({
    where: {
      channel: "chat",
      destination: { in: [service, repliesOf(service).id] },
      OR: [{ status: "sent" }, { error: { not: null } }],
    },
    orderBy: { id: "desc" },
    select: { error: true },
  });
  return last?.error ? `The last message was not sent. ${last.error}` : null;
}

/** Why a service that is set up does not work, or null. */
export async function problemOf(store: Store, service: ServiceName): Promise<string | null> {
  const { chat } = store.settings();
  const group = services[service].open(chat);
  if (!group) return null;
  const key = JSON.stringify({ ...chat[service], members: undefined });
  const check = checks.get(key) ?? checkToken(group);
  if (!checks.has(key)) checks.set(key, check);
  return (await check) ?? lastFailure(store, service);
}
