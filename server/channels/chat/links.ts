import { findMemberByName, toMember, usernameOf } from "../../auth/members.ts";
import type { Member } from "../../auth/roles.ts";
import { own } from "../../engine/state.ts";
import type { Store } from "../../store/store.ts";
import type { Viewer } from "../../store/visibility.ts";
import type { ServiceName } from "./service.ts";
import { chatSettings, services } from "./services.ts";

/** No member's name has a colon. */
const BY_ID = "id:";

async function wasRemoved({ db }: Store, name: string): Promise<boolean> {
  return (await db.prisma.removedName.count({ where: { username: usernameOf(name) } })) > 0;
}

/**
 * How `config.yaml` refers to a member. A name stands for the first member who had it, because a removal
 * cannot always clean the file: it may have errors, or be another server's.
 */
export async function linkTo(store: Store, { id, name }: Member): Promise<string> {
  return (await wasRemoved(store, name)) ? BY_ID + id : name;
}

export async function memberOfLink(store: Store, link: string): Promise<Member | null> {
  if (link.startsWith(BY_ID)) {
    const row = await store.db.prisma.user.findUnique({ where: { id: link.slice(BY_ID.length) } });
    return row && toMember(row);
  }
  const member = await findMemberByName(store, link);
  return member && !(await wasRemoved(store, link)) ? member : null;
}

export const isLinkTo = (link: string, { id, name }: Member) =>
  link === BY_ID + id || usernameOf(link) === usernameOf(name);

export async function linkedMember(store: Store, service: ServiceName, userId: string) {
  const link = own(chatSettings(store)[service]?.members ?? {}, userId);
  return link === undefined ? null : memberOfLink(store, link);
}

/** Everyone in a group reads the bot's messages, so only a private chat is shown a member's private flow runs. */
export async function readerOf(store: Store, service: ServiceName): Promise<Viewer> {
  const user = services[service].open(chatSettings(store))?.onlyUser;
  return user === undefined ? undefined : (await linkedMember(store, service, user))?.id;
}
