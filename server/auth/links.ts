import type { Store } from "../store/store.ts";
import { publicUrl } from "./address.ts";
import { ensureOwner, toMember } from "./members.ts";
import type { Member, Role } from "./roles.ts";
import { hashSecret, newSecret } from "./secrets.ts";

const DAY = 24 * 60;
const SIGN_IN = "/api/auth/link/";

/** Each kind of one-time link: where it leads, and how long it lasts. */
const linkKinds = {
  login: { path: SIGN_IN, minutes: DAY },
  phone: { path: SIGN_IN, minutes: 5 },
  reset: { path: SIGN_IN, minutes: DAY },
  // After `#`, so that the secret stays out of proxies' logs while the invitation is still unused.
  invite: { path: "/join#", minutes: 7 * DAY },
};

type NewLink = { kind: keyof typeof linkKinds; userId: string; role?: Role };

export async function createLink(store: Store, base: string, wanted: NewLink) {
  const { link } = store.db.prisma;
  const { path, minutes } = linkKinds[wanted.kind];
  const secret = newSecret();
  const createdAt = new Date();
  const expiresAt = new Date(createdAt.getTime() + minutes * 60_000);
  await link.deleteMany({ where: { expiresAt: { lte: createdAt } } });
  const { id } = await link.create({ data: { ...wanted, hash: hashSecret(secret), createdAt, expiresAt } });
  return { id, url: `${base}${path}${secret}`, expires_at: expiresAt.toISOString() };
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
