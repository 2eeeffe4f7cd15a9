import { randomUUID } from "node:crypto";
import { Refusal } from "../errors.ts";
import type { Store } from "../store/store.ts";
import { commandLine, recordAudit } from "./audit.ts";
import { createLink, findLink } from "./links.ts";
import { findMemberByName, newMemberRow, usernameOf } from "./members.ts";
import { newPasswordRow } from "./passwords.ts";
import { type Member, type Role, roleSchema } from "./roles.ts";

/** Names that history and the audit log give to those who are not members. */
const reservedNames = [commandLine.name, "orchestrator", "proposer", "system", "needs you"];

const spent = () =>
  new Refusal(
    "not_found",
    "This invitation was used, was withdrawn or has expired. Ask an admin for a new one.",
  );

export async function createInvite(store: Store, admin: Member, role: Role, base: string) {
  const invite = await createLink(store, base, { kind: "invite", userId: admin.id, role });
  await recordAudit(store, admin, "invite_created", `invitation ${invite.id}, as ${role}`);
  return invite;
}

export async function listInvites(store: Store) {
  const rows = await store.db.prisma.link.findMany({
    where: { kind: "invite", expiresAt: { gt: new Date() } },
    include: { user: true },
    orderBy: { id: "desc" },
  });
  return rows.map((row) => ({
    id: row.id,
    role: roleSchema.parse(row.role),
    invited_by: row.user.name,
    expires_at: row.expiresAt.toISOString(),
  }));
}

export async function withdrawInvite(store: Store, admin: Member, id: number): Promise<void> {
  const { count } = await store.db.prisma.link.deleteMany({ where: { id, kind: "invite" } });
  if (count === 0) throw new Refusal("not_found", `Invitation ${id} was already used or withdrawn.`);
  await recordAudit(store, admin, "invite_withdrawn", `invitation ${id}`);
}

export async function readInvite(store: Store, secret: string) {
  const link = await findLink(store, secret);
  if (link?.kind !== "invite") throw spent();
  return { id: link.id, role: roleSchema.parse(link.role), invited_by: link.user.name };
}

/** A refusal, such as a name that is taken, leaves the invitation unused. */
export async function acceptInvite(store: Store, secret: string, name: string, password: string) {
  const invite = await readInvite(store, secret);
  const taken = new Refusal("conflict", `The name ${name} is taken. Choose another.`);
  if (reservedNames.includes(usernameOf(name))) throw taken;
  const member: Member = { id: randomUUID(), name, role: invite.role };
  const passwordRow = await newPasswordRow(member.id, password);
  try {
    await store.db.prisma.$transaction(async (tx) => {
      const { count } = await tx.link.deleteMany({ where: { id: invite.id } });
      if (count === 0) throw spent();
      await tx.user.create({ data: newMemberRow(member) });
      await tx.account.create({ data: passwordRow });
    });
  } catch (error) {
    throw !(error instanceof Refusal) && (await findMemberByName(store, name)) ? taken : error;
  }
  const detail = `as ${invite.role}, through invitation ${invite.id} from ${invite.invited_by}`;
  await recordAudit(store, member, "member_joined", detail);
  return member;
}
