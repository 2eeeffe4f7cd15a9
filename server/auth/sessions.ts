import { LRUCache } from "lru-cache";
import { Refusal } from "../errors.ts";
import type { Store } from "../store/store.ts";
import { accessChanges } from "./access-changes.ts";
import { recordAudit } from "./audit.ts";
import type { createAuth } from "./better-auth.ts";
import { findMemberByName, getMember, toMember } from "./members.ts";
import type { Member } from "./roles.ts";

const instances = new WeakMap<Store["db"], ReturnType<typeof createAuth>>();

/** Loaded when the first browser comes: the CLI and API clients never need it. */
async function authApi(store: Store) {
  let auth = instances.get(store.db);
  if (!auth) {
    auth = import("./better-auth.ts").then((module) => module.createAuth(store));
    instances.set(store.db, auth);
    auth.catch(() => instances.delete(store.db));
  }
  return (await auth).api;
}

/** Caches the session of a cookie that better-auth has checked. It checks again within an hour, to extend it. */
const checked = new LRUCache<string, { id: string; expiresAt: number }>({ max: 2000, ttl: 3600_000 });

/** Every read of every open board pays for this. The row is read each time, so a sign-out holds at once. */
async function readCheckedSession({ db }: Store, cookie: string) {
  const session = checked.get(cookie);
  if (!session || session.expiresAt <= Date.now()) return undefined;
  const [row] = await db.prisma.$queryRaw<{ id: string; name: string; role: string; expiresAt: Date }[]>`
    SELECT u."id", u."name", u."role", s."expiresAt"
    FROM "Session" s JOIN "User" u ON u."id" = s."userId" WHERE s."id" = ${session.id}`;
  if (row?.expiresAt.getTime() !== session.expiresAt) return undefined;
  return { user: toMember(row), sessionId: session.id, cookies: [] };
}

/** `cookies` are the `Set-Cookie` values that extend the sign-in, about once a day when `extend` is set. */
export async function readSession(store: Store, cookie: string, { extend }: { extend: boolean }) {
  const known = await readCheckedSession(store, cookie);
  if (known) return known;
  const { headers, response } = await (await authApi(store)).getSession({
    headers: new Headers({ cookie }),
    query: { disableRefresh: !extend },
    returnHeaders: true,
  });
  if (!response) return null;
  const { id, expiresAt } = response.session;
  if (extend) checked.set(cookie, { id, expiresAt: expiresAt.getTime() });
  return { user: toMember(response.user), sessionId: id, cookies: headers.getSetCookie() };
}

/** Returns the `Set-Cookie` values. */
export async function startSession(store: Store, member: Member, how: string): Promise<string[]> {
  const api = await authApi(store);
  const { headers } = await api.startSession({ body: { userId: member.id }, returnHeaders: true });
  await recordAudit(store, member, "signed_in", how);
  return headers.getSetCookie();
}

/** Returns the `Set-Cookie` values. */
export async function signInWithPassword(store: Store, name: string, password: string, from: string) {
  const api = await authApi(store);
  const reply = await api.signInUsername({ body: { username: name, password }, asResponse: true });
  if (reply.status >= 500) throw new Error(`Signing in failed: ${await reply.text()}`);
  if (!reply.ok) {
    // What was typed as an unknown name may be a password, so it is not recorded.
    const member = await findMemberByName(store, name);
    await recordAudit(store, member ?? { name: "unknown" }, "sign_in_failed", `from ${from}`);
    throw new Refusal("unauthorized", "The name or the password is wrong.");
  }
  const { user }: { user: { id: string } } = await reply.json();
  await recordAudit(store, await getMember(store, user.id), "signed_in", `with a password, from ${from}`);
  return reply.headers.getSetCookie();
}

/** Returns the `Set-Cookie` values. */
export async function endSession(store: Store, member: Member, headers: Headers): Promise<string[]> {
  const reply = await (await authApi(store)).signOut({ headers, returnHeaders: true });
  accessChanges.emit("changed", member.id);
  await recordAudit(store, member, "signed_out");
  return reply.headers.getSetCookie();
}
