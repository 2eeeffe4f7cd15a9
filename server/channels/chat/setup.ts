import { recordAudit } from "../../auth/audit.ts";
import { getMember } from "../../auth/members.ts";
import type { Member } from "../../auth/roles.ts";
import { newSecret } from "../../auth/secrets.ts";
import { own } from "../../engine/state.ts";
import { Refusal } from "../../errors.ts";
import { updateSettings } from "../../settings/read-settings.ts";
import type { Store } from "../../store/store.ts";
import { DeliveryFailure } from "../outbox/failure.ts";
import type { Sender } from "../outbox/outbox.ts";
import { repliesOf } from "./chat-channel.ts";
import { problemOf } from "./health.ts";
import { isLinkTo, linkTo, memberOfLink } from "./links.ts";
import type { Group, ServiceName } from "./service.ts";
import { serviceNames, services } from "./services.ts";

const callbackUrl = (base: string, service: ServiceName) => `${base}/api/chat/${service}`;

const notSetUp = (service: ServiceName) =>
  new Refusal("not_found", `${services[service].label} is not set up.`);

function textsOf(store: Store, service: ServiceName): Record<string, string | undefined> | undefined {
  const config = store.settings().chat[service];
  if (!config) return undefined;
  const { members, ...texts } = config;
  return texts;
}

/** No secret is in it. */
export async function describeServices(store: Store, base: string) {
  const seen = await store.db.prisma.chatUser.findMany({ orderBy: { seenAt: "desc" }, take: 2000 });
  const described = serviceNames.map(async (name) => {
    const { label, secretKeys, secretIn } = services[name];
    const texts = textsOf(store, name);
    const links = store.settings().chat[name]?.members ?? {};
    const users = seen.filter(({ service }) => service === name);
    return {
      name,
      label,
      secret_in: secretIn ?? null,
      callback_url: callbackUrl(base, name),
      values: texts
        ? Object.fromEntries(Object.entries(texts).filter(([key]) => !secretKeys.includes(key)))
        : null,
      problem: await problemOf(store, name),
      linked: await Promise.all(
        Object.entries(links).map(async ([user_id, link]) => {
          const member = await memberOfLink(store, link);
          const name = users.find(({ userId }) => userId === user_id)?.name ?? null;
          return { user_id, name, member: member?.name ?? link, role: member?.role ?? null };
        }),
      ),
      unlinked: users
        .filter(({ userId }) => !Object.hasOwn(links, userId))
        .slice(0, 10)
        .map(({ userId, name, seenAt }) => ({ user_id: userId, name, seen_at: seenAt.toISOString() })),
    };
  });
  return Promise.all(described);
}

async function forgetGroup({ db, outbox }: Sender, service: ServiceName): Promise<void> {
  await outbox.forget("chat", service);
  await outbox.forget("chat", repliesOf(service).id);
  await db.prisma.chatConfirmation.deleteMany({ where: { service } });
}

export type Setup = { service: ServiceName; values: Record<string, string>; new_secret?: boolean };

/** An empty secret keeps the one that is saved. A callback URL that holds a new secret is given this once. */
export async function saveService(
  server: Sender,
  admin: Member,
  { service, values, new_secret }: Setup,
  base: string,
) {
  const { label, secretKeys, secretIn, groupKey } = services[service];
  const before = textsOf(server, service);
  const typed = (key: string) => own(values, key)?.trim() || undefined;
  const api_url = Object.hasOwn(values, "api_url") ? typed("api_url") : before?.api_url;
  // A new address drops the saved tokens, or they could be read back by having them sent there.
  const kept = api_url === before?.api_url ? before : undefined;
  const made = secretIn && (new_secret || !before) ? newSecret() : undefined;
  const next: Record<string, string | undefined> = {
    api_url,
    [groupKey]: typed(groupKey) ?? before?.[groupKey],
  };
  for (const key of secretKeys)
    next[key] = key === "secret" ? (made ?? before?.secret) : (typed(key) ?? kept?.[key]);
  const missing = [groupKey, ...secretKeys].filter((key) => !next[key]);
  if (missing.length > 0) {
    const why = before ? " A new API address needs the secrets again." : "";
    throw new Refusal("invalid", `Give ${missing.join(" and ")}.${why}`);
  }
  const members = server.settings().chat[service]?.members ?? {};
  updateSettings(server.dataDir, ["chat", service], { ...next, members });
  // Workers write waits for the destinations that a server has told them of.
  server.outbox.wake();
  if (before && before[groupKey] !== next[groupKey]) await forgetGroup(server, service);
  const changed = Object.keys(next).filter((key) => next[key] !== before?.[key]);
  await recordAudit(
    server,
    admin,
    before ? "chat_changed" : "chat_set_up",
    `${label}: ${changed.join(", ") || "nothing"}`,
  );
  return { secret_url: made && secretIn === "path" ? `${callbackUrl(base, service)}/${made}` : null };
}

export async function removeService(server: Sender, admin: Member, service: ServiceName): Promise<void> {
  updateSettings(server.dataDir, ["chat", service], undefined);
  server.outbox.wake();
  await forgetGroup(server, service);
  await server.db.prisma.chatUser.deleteMany({ where: { service } });
  await recordAudit(server, admin, "chat_removed", services[service].label);
}

/** Without a member, it unlinks. */
export async function linkUser(
  store: Store,
  admin: Member,
  service: ServiceName,
  userId: string,
  memberId: string | null,
) {
  if (!textsOf(store, service)) throw notSetUp(service);
  const member = memberId === null ? undefined : await getMember(store, memberId);
  updateSettings(
    store.dataDir,
    ["chat", service, "members", userId],
    member && (await linkTo(store, member)),
  );
  const user = `${services[service].label} user ${userId}`;
  if (member) await recordAudit(store, admin, "chat_user_linked", `${user} to ${member.name}`);
  else await recordAudit(store, admin, "chat_user_unlinked", user);
}

/** Tidies the file after a removal. A link that stays, because the file has errors, acts as nobody. */
export async function unlinkMember(store: Store, admin: Member, removed: Member): Promise<void> {
  try {
    for (const service of serviceNames) {
      for (const [userId, link] of Object.entries(store.settings().chat[service]?.members ?? {})) {
        if (isLinkTo(link, removed)) await linkUser(store, admin, service, userId, null);
      }
    }
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
  }
}

/** Bypasses the outbox, since an admin is waiting for the result. */
async function callNow(
  store: Store,
  service: ServiceName,
  call: (group: Group, signal: AbortSignal) => unknown,
) {
  const group = services[service].open(store.settings().chat);
  if (!group) throw notSetUp(service);
  try {
    await call(group, AbortSignal.timeout(10_000));
  } catch (error) {
    if (!(error instanceof DeliveryFailure)) throw error;
    throw new Refusal("conflict", `${services[service].label} refused it. ${error.message}`);
  }
}

export async function sendTest(store: Store, admin: Member, service: ServiceName): Promise<void> {
  const text = "This is a test from Needs You. If you are linked to a member, type help for the commands.";
  await callNow(store, service, (group, signal) => group.post({ text }, signal));
  await recordAudit(store, admin, "chat_tested", services[service].label);
}

export async function registerCallback(store: Store, admin: Member, service: ServiceName, base: string) {
  const url = callbackUrl(base, service);
  await callNow(store, service, (group, signal) => {
    if (!group.register)
      throw new Refusal("invalid", `Enter the callback URL at ${services[service].label}.`);
    return group.register(url, signal);
  });
  await recordAudit(store, admin, "chat_callback_registered", `${services[service].label}: ${url}`);
}
