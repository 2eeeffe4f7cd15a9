import { z } from "zod";
import { Refusal } from "../errors.ts";
import type { Store } from "../store/store.ts";
import { accessChanges } from "./access-changes.ts";
import { recordAudit } from "./audit.ts";
import { type Member, type Role, roleSchema } from "./roles.ts";

/** The first admin's id and name. The command line acts as this member, so it stays an admin for good. */
const OWNER = "owner";

export const nameSchema = z
  .string()
  .trim()
  .normalize()
  .max(40, "can have at most 40 characters")
  .regex(
    /^[\p{L}\p{N}]( ?[\p{L}\p{M}\p{N}._'’-])*$/u,
    "must start with a letter or digit, and have only those, single spaces and . _ ' -",
  );

/** Names that differ only in case or in how a character is encoded are one name. */
export function usernameOf(name: string): string {
  return name.trim().normalize("NFKC").toLowerCase().replaceAll("’", "'");
}

export function toMember(row: { id: string; name: string; role: string }): Member {
  return { id: row.id, name: row.name, role: roleSchema.parse(row.role) };
}

export function newMemberRow({ id, name, role }: Member) {
  const now = new Date();
  const email = `${id}@needs-you.invalid`;
  return { id, name, role, username: usernameOf(name), email, createdAt: now, updatedAt: now };
}

export async function ensureOwner(store: Store): Promise<Member> {
  const { user } = store.db.prisma;
  const where = { id: OWNER };
  const create = newMemberRow({ id: OWNER, name: OWNER, role: "admin" });
  // A non-empty update makes this one statement, which two processes can race on safely.
  return toMember(
    (await user.findUnique({ where })) ?? (await user.upsert({ where, create, update: where })),
  );
}

export async function findMemberByName(store: Store, name: string): Promise<Member | null> {
  const row = await store.db.prisma.user.findUnique({ where: { username: usernameOf(name) } });
  return row && toMember(row);
}

export async function getMember(store: Store, id: string): Promise<Member> {
  const row = await store.db.prisma.user.findUnique({ where: { id } });
  if (!row) throw new Refusal("not_found", "There is no such member. They may have been removed.");
  return toMember(row);
}

export async function listMembers(store: Store) {
  const rows = await store.db.prisma.user.findMany({ orderBy: { createdAt: "asc" } });
  return rows.map((row) => ({
    ...toMember(row),
    permanent: row.id === OWNER,
    joined_at: row.createdAt.toISOString(),
  }));
}

export function refuseForOwner(id: string, change: string): void {
  if (id !== OWNER) return;
  throw new Refusal(
    "conflict",
    `owner cannot be ${change}: the first admin belongs to whoever can run \`needs-you login\`.`,
  );
}

/**
 * Keeps a former admin from coming back through a link that they made. A reset link does not record
 * who made it, so all of those are withdrawn.
 */
function withdrawLinksOf(store: Store, { id, role }: Member) {
  const resets = role === "admin" ? [{ kind: "reset" }] : [];
  return store.db.prisma.link.deleteMany({ where: { OR: [{ userId: id, kind: "invite" }, ...resets] } });
}

export async function changeRole(store: Store, admin: Member, id: string, role: Role): Promise<Member> {
  const member = await getMember(store, id);
  if (member.role === role) return member;
  refuseForOwner(id, "demoted");
  const { prisma } = store.db;
  await prisma.$transaction([
    prisma.user.updateMany({ where: { id }, data: { role } }),
    withdrawLinksOf(store, member),
  ]);
  accessChanges.emit("changed", id);
  await recordAudit(store, admin, "role_changed", `${member.name}: from ${member.role} to ${role}`);
  return { ...member, role };
}

/** Their sign-ins, password, tokens and links go with the row. History holds names, so it keeps theirs. */
export async function removeMember(store: Store, admin: Member, id: string): Promise<void> {
  refuseForOwner(id, "removed");
  const member = await getMember(store, id);
  const { prisma } = store.db;
  const name = { username: usernameOf(member.name) };
  await prisma.$transaction([
    withdrawLinksOf(store, member),
    prisma.user.deleteMany({ where: { id } }),
    prisma.removedName.upsert({ where: name, create: name, update: name }),
  ]);
  accessChanges.emit("changed", id);
  await recordAudit(store, admin, "member_removed", member.name);
}
