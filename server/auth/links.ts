import type { Store } from "../store/store.ts";
import { isLoopback, publicUrl } from "./address.ts";
import { ensureOwner, toMember } from "./members.ts";
import type { Member, Role } from "./roles.ts";
import { hashSecret, newSecret } from "./secrets.ts";

const DAY_MINUTES = 24 * 60;

/**
 * Each kind of one-time link: where it leads, and how long it lasts. Those that people pass on keep
 * their secret after `#`, where neither a chat's link preview nor a proxy's log gets it.
 */
const linkKinds = {
  login: { path: "/api/auth/link/", minutes: DAY_MINUTES },
  phone: { path: "/sign-in#", minutes: 5 },
  reset: { path: "/sign-in#", minutes: DAY_MINUTES },
  invite: { path: "/join#", minutes: 7 * DAY_MINUTES },
};

type NewLink = { kind: keyof typeof linkKinds; userId: string; role?: Role };

export async function createLink(store: Store, base: string, wanted: NewLink) {
  const { link } = store.db.prisma;
  const { path, minutes } = linkKinds[wanted.kind];
  const secret = newSecret();
  const createdAt = new Date();
  const expiresAt = new Date(createdAt.getTime() + minutes * 60_000);
  const { id } = await link.create({ data: { ...wanted, hash: hashSecret(secret), createdAt, expiresAt } });
  const loopback = isLoopback(new URL(base).hostname);
  return { id, url: `${base}${path}${secret}`, loopback, minutes, expires_at: expiresAt.toISOString() };
}

export async function createLoginLink(store: Store): Promise<string> {
  const owner = await ensureOwner(store);
  return (await createLink(store, publicUrl(store), { kind: "login", userId: owner.id })).url;
}

export function findLink(store: Store, secret: string) {
  return store.db.prisma.link.findFirst({
    where: { hash: hashSecret(secret), expiresAt: { gt: new Date() } },
    include: { user: true },
  });
}

/** Uses a sign-in link up. Of several requests at once, only the one that deletes the row gets the member. */
export async function spendSignInLink(
  store: Store,
  secret: string,
): Promise<{ member: Member; kind: string } | null> {
  const link = await findLink(store, secret);
  if (!link || link.kind === "invite") return null;
  const { count } = await store.db.prisma.link.deleteMany({ where: { id: link.id } });
  return count === 1 ? { member: toMember(link.user), kind: link.kind } : null;
}
