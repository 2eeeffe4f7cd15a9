import { Refusal } from "../errors.ts";
import type { Store } from "../store/store.ts";
import { accessChanges } from "./access-changes.ts";
import { type AuditActor, commandLine, recordAudit } from "./audit.ts";
import { ensureOwner, toMember } from "./members.ts";
import { hasRole, type Member, type Role, requireRole, type TokenRole, tokenRoleSchema } from "./roles.ts";
import { hashSecret, newSecret } from "./secrets.ts";

type NewToken = { name: string; role: TokenRole; expiresAt?: Date; parentId?: number };

const ceilingOf = (role: TokenRole): Role => (role === "agent" || role === "terminal" ? "member" : role);

export async function createToken(store: Store, member: Member, wanted: NewToken, by: AuditActor = member) {
  requireRole(member, ceilingOf(wanted.role));
  const token = `ny_${newSecret()}`;
  const { id } = await store.db.prisma.apiToken.create({
    data: {
      ...wanted,
      hash: hashSecret(token),
      hint: token.slice(-4),
      userId: member.id,
      createdAt: new Date(),
    },
  });
  await recordAudit(store, by, "token_created", `${wanted.name} (${wanted.role}), for ${member.name}`);
  return { id, token };
}

export async function createOwnerToken(
  store: Store,
  role: TokenRole,
  name = "Command line",
): Promise<string> {
  const owner = await ensureOwner(store);
  return (await createToken(store, owner, { name, role }, commandLine)).token;
}

/** It can do less than the token that asks for it, and expires or is revoked with that token. */
export async function createTerminalToken(store: Store, member: Member, name: string, asker?: Token) {
  const row = asker && (await store.db.prisma.apiToken.findUnique({ where: { id: asker.id } }));
  const expiresAt = row?.expiresAt ?? undefined;
  return createToken(store, member, { name, role: "terminal", expiresAt, parentId: asker?.id });
}

export type Token = { id: number; name: string; role: TokenRole };

type TokenRow = {
  id: string;
  name: string;
  role: string;
  tokenId: number;
  tokenName: string;
  tokenRole: string;
  expiresAt: Date | null;
};

/** Every API request pays for this, so it is one read. Nothing is cached, so a revocation holds at once. */
export async function checkToken(store: Store, secret: string): Promise<{ user: Member; token: Token }> {
  const [row] = await store.db.prisma.$queryRaw<TokenRow[]>`
    SELECT u."id", u."name", u."role", t."id" AS "tokenId", t."name" AS "tokenName", t."role" AS "tokenRole", t."expiresAt"
    FROM "ApiToken" t JOIN "User" u ON u."id" = t."userId"
    JOIN "ApiToken" parent ON parent."id" = COALESCE(t."parentId", t."id") WHERE t."hash" = ${hashSecret(secret)}`;
  if (!row) throw new Refusal("unauthorized", "This token is unknown or was revoked. Create a new one.");
  if (row.expiresAt && row.expiresAt.getTime() <= Date.now()) {
    throw new Refusal(
      "unauthorized",
      `This token expired at ${row.expiresAt.toISOString()}. Create a new one.`,
    );
  }
  const member = toMember(row);
  const tokenRole = tokenRoleSchema.parse(row.tokenRole);
  const ceiling = ceilingOf(tokenRole);
  const role = hasRole(member.role, ceiling) ? ceiling : member.role;
  return {
    user: { ...member, role },
    token: { id: Number(row.tokenId), name: row.tokenName, role: tokenRole },
  };
}

/** Admins manage everyone's tokens, and others their own. */
const managedBy = (member: Member) => (member.role === "admin" ? {} : { userId: member.id });

export async function listTokens(store: Store, member: Member) {
  const rows = await store.db.prisma.apiToken.findMany({
    where: managedBy(member),
    include: { user: true },
    orderBy: { id: "desc" },
  });
  return rows.map((row) => ({
    id: row.id,
    name: row.name,
    role: tokenRoleSchema.parse(row.role),
    hint: row.hint,
    member: row.user.name,
    created_at: row.createdAt.toISOString(),
    expires_at: row.expiresAt?.toISOString() ?? null,
  }));
}

export async function revokeToken(store: Store, member: Member, id: number): Promise<void> {
  const { apiToken } = store.db.prisma;
  const row = await apiToken.findFirst({ where: { id, ...managedBy(member) }, include: { user: true } });
  if (!row) throw new Refusal("not_found", `You have no token ${id}. It may have been revoked already.`);
  await apiToken.deleteMany({ where: { OR: [{ id }, { parentId: id }] } });
  accessChanges.emit("changed", row.userId);
  await recordAudit(store, member, "token_revoked", `${row.name} (${row.role}), of ${row.user.name}`);
}
