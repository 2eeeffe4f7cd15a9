import { expect, test } from "vitest";
import { startTeam } from "../../test/team.ts";
import { createOwnerToken } from "./tokens.ts";

test("a token acts as its member in the role that it was given, and is stored only as a hash", async () => {
  const { app, owner, bearer } = await startTeam();
  const token = await createOwnerToken(app, "viewer");

  expect((await bearer(token).get("/api/me")).body).toMatchObject({ name: "owner", role: "viewer" });
  expect((await bearer(token).get("/api/audit")).body.error).toBe("forbidden");
  expect((await owner.query("tokens.list")).items[0]).toMatchObject({
    hint: token.slice(-4),
    expires_at: null,
  });
  const stored = [await app.db.prisma.apiToken.findMany(), await app.db.prisma.auditEntry.findMany()];
  expect(JSON.stringify(stored)).not.toContain(token.slice(3, 20));
});

test("a token is refused from the moment that it expires or is revoked", async () => {
  const { app, owner, tokenOf } = await startTeam();
  const [expiring, revoked] = [await tokenOf(owner, "admin", 1), await tokenOf(owner, "admin")];
  for (const client of [expiring, revoked]) expect((await client.get("/api/me")).status).toBe(200);

  await app.db.prisma.apiToken.update({ where: { id: expiring.id }, data: { expiresAt: new Date() } });
  await owner.mutate("tokens.revoke", { id: revoked.id });

  expect(await expiring.get("/api/me")).toMatchObject({
    status: 401,
    body: { message: expect.stringContaining("expired at") },
  });
  expect(await revoked.get("/api/me")).toMatchObject({ status: 401, body: { error: "unauthorized" } });
});

test("a terminal token ends with the token that made it", async () => {
  const { app, owner, bearer, tokenOf } = await startTeam();
  const makers = await Promise.all([1, 2, 3].map(() => tokenOf(owner, "member")));
  const made = await Promise.all(
    makers.map(async (maker) => (await maker.post("/api/terminal/tokens", { name: "laptop" })).body),
  );
  await owner.mutate("tokens.revoke", { id: makers[0].id });
  // What is left when a token is revoked while it makes one.
  await app.db.prisma.apiToken.delete({ where: { id: makers[1].id } });

  const end = ({ token }) =>
    bearer(token).post("/api/terminal/end", { session: { id: "s", agent: "claude" } });
  expect((await Promise.all(made.map(end))).map(({ status }) => status)).toEqual([401, 401, 200]);
  expect((await owner.query("tokens.list")).items.map(({ id }) => id)).not.toContain(made[0].id);
});

test("a bad token is not rescued by a good cookie, and a proxy's own password does not hide the cookie", async () => {
  const { owner } = await startTeam();

  expect((await owner.get("/api/me", { authorization: "Bearer wrong" })).status).toBe(401);
  expect((await owner.get("/api/me", { authorization: "Basic YTpi" })).status).toBe(200);
});

test("nobody makes a token above their role, and a token makes no credential", async () => {
  const { owner, join, tokenOf } = await startTeam();
  const viewer = await join("Vic", "viewer");
  for (const role of ["member", "admin", "agent"]) {
    await expect(tokenOf(viewer, role)).rejects.toMatchObject({ refusal: "forbidden" });
  }

  const token = await tokenOf(owner, "viewer");
  for (const name of ["tokens.create", "account.phoneLink", "account.setPassword"]) {
    await expect(token.mutate(name)).rejects.toMatchObject({ refusal: "forbidden" });
  }
});

test("members manage their own tokens, and admins everyone's", async () => {
  const { owner, join, tokenOf } = await startTeam();
  const ana = await join("Ana", "member");
  const [owners, anas] = [await tokenOf(owner, "admin"), await tokenOf(ana, "member")];

  expect((await ana.query("tokens.list")).items).toMatchObject([{ id: anas.id }]);
  await expect(ana.mutate("tokens.revoke", { id: owners.id })).rejects.toMatchObject({
    refusal: "not_found",
  });
  await owner.mutate("tokens.revoke", { id: anas.id });
  expect((await owner.query("tokens.list")).items[0].id).toBe(owners.id);
});
