import { z } from "zod";
import type { Store } from "../store/store.ts";
import { accessChanges } from "./access-changes.ts";
import { recordAudit } from "./audit.ts";
import { createLink } from "./links.ts";
import { getMember, refuseForOwner } from "./members.ts";
import type { Member } from "./roles.ts";

export const passwordSchema = z
  .string()
  .min(10, "must have at least 10 characters")
  .max(128, "can have at most 128 characters");

/** The row in which better-auth looks for a member's password. */
export async function newPasswordRow(userId: string, password: string) {
  const { hashPassword } = await import("better-auth/crypto");
  const now = new Date();
  return {
    id: userId,
    userId,
    accountId: userId,
    providerId: "credential",
    password: await hashPassword(password),
    createdAt: now,
    updatedAt: now,
  };
}

export async function hasPassword(store: Store, member: Member): Promise<boolean> {
  return (await store.db.prisma.account.count({ where: { userId: member.id } })) > 0;
}

/** Ends the member's other sign-ins, and any unused link that would start one. */
export async function setPassword(store: Store, member: Member, password: string, keptSessionId: string) {
  const { prisma } = store.db;
  const row = await newPasswordRow(member.id, password);
  await prisma.$transaction([
    prisma.account.upsert({ where: { id: row.id }, create: row, update: row }),
    prisma.session.deleteMany({ where: { userId: member.id, id: { not: keptSessionId } } }),
    prisma.link.deleteMany({ where: { userId: member.id, kind: { not: "invite" } } }),
  ]);
  accessChanges.emit("changed", member.id);
  await recordAudit(store, member, "password_set");
}

/** For a forgotten password or a lost phone: ends every way to act as the member, and gives one new link. */
export async function resetSignIn(store: Store, admin: Member, id: string, base: string) {
  refuseForOwner(id, "reset");
  const member = await getMember(store, id);
  const { prisma } = store.db;
  const where = { userId: id };
  await prisma.$transaction([
    prisma.account.deleteMany({ where }),
    prisma.session.deleteMany({ where }),
    prisma.link.deleteMany({ where }),
    prisma.apiToken.deleteMany({ where }),
  ]);
  accessChanges.emit("changed", id);
  await recordAudit(store, admin, "sign_in_reset", member.name);
  return createLink(store, base, { kind: "reset", userId: id });
}
