import { expect, test } from "vitest";
import { followed, PASSWORD, startTeam } from "../../test/team.ts";
import { terminalSession } from "../../test/terminal-session.ts";
import { findMemberByName } from "./members.ts";

const accept = (browser, secret, name, password = PASSWORD) =>
  browser.post("/api/auth/join", { secret, name, password });

test("an invitation lets one person in with its role, even when two use it at once", async () => {
  const { app, owner, client, invite } = await startTeam();
  const secret = await invite("viewer");
  expect((await client().post("/api/auth/invite", { secret })).body).toMatchObject({
    role: "viewer",
    invited_by: "owner",
  });

  const replies = await Promise.all(["Ana", "Ben"].map((name) => accept(client(), secret, name)));

  expect(replies.map((reply) => reply.status).toSorted()).toEqual([200, 404]);
  const joined = replies.find((reply) => reply.status === 200).body;
  expect((await owner.query("team.list")).items).toMatchObject([
    { name: "owner" },
    { ...joined, role: "viewer" },
  ]);
  expect(await findMemberByName(app, joined.name.toUpperCase())).toEqual(joined);
});

test("a bad or taken name is refused with its reason, and leaves the invitation usable", async () => {
  const { client, invite } = await startTeam();
  const secret = await invite("member");

  for (const name of ["OWNER", "ｏｗｎｅｒ", "System"]) {
    expect((await accept(client(), secret, name)).body.message).toBe(
      `The name ${name} is taken. Choose another.`,
    );
  }
  expect((await accept(client(), secret, "=cmd\n", "short")).body.message).toMatch(
    /^name must start with a letter.*; password must have at least 10 characters$/,
  );
  expect((await accept(client(), secret, " 李明 ")).body.name).toBe("李明");
});

test("an invitation that is withdrawn or expired is refused, and no link serves as the other kind", async () => {
  const { app, owner, client, invite } = await startTeam();
  const [expired, withdrawn] = [await invite("admin"), await invite("admin")];
  expect((await client().get(`/api/auth/link/${expired}`)).headers["set-cookie"]).toBeUndefined();
  const phoneSecret = (await owner.mutate("account.phoneLink")).url.split("#").at(-1);
  expect((await accept(client(), phoneSecret, "Eve")).status).toBe(404);

  const [newest] = (await owner.query("team.invites")).items;
  await owner.send("DELETE", `/api/invites/${newest.id}`);
  expect((await accept(client(), withdrawn, "Eve")).status).toBe(404);

  await app.db.prisma.link.updateMany({ data: { expiresAt: new Date(0) } });
  expect((await accept(client(), expired, "Eve")).status).toBe(404);
  expect((await owner.query("team.invites")).items).toEqual([]);
});

test("members see the team, and only admins change it", async () => {
  const { join } = await startTeam();
  const ana = await join("Ana", "member");

  expect((await ana.query("team.list")).items).toHaveLength(2);
  for (const [name, input] of Object.entries({
    invite: { role: "viewer" },
    changeRole: { id: ana.id, role: "admin" },
    remove: { id: ana.id },
    resetSignIn: { id: "owner" },
    withdrawInvite: { id: 1 },
  })) {
    await expect(ana.mutate(`team.${name}`, input)).rejects.toMatchObject({ refusal: "forbidden" });
  }
});

test("a demotion holds at once for sign-ins and tokens, and withdraws the member's invitations", async () => {
  const { owner, join, tokenOf } = await startTeam();
  const ana = await join("Ana", "admin");
  const token = await tokenOf(ana, "admin");
  await ana.mutate("team.invite", { role: "admin" });

  await owner.mutate("team.changeRole", { id: ana.id, role: "viewer" });

  expect((await ana.get("/api/me")).body.role).toBe("viewer");
  expect((await token.get("/api/me")).body.role).toBe("viewer");
  expect((await owner.query("team.invites")).items).toEqual([]);
});

test("removing a member ends their sign-ins, tokens, links and password, and the log keeps their name", async () => {
  const { owner, join, tokenOf, client } = await startTeam();
  const ana = await join("Ana", "member");
  const token = await tokenOf(ana, "member");
  const link = await ana.mutate("account.phoneLink");

  await owner.mutate("team.remove", { id: ana.id });

  expect((await ana.get("/api/me")).status).toBe(401);
  expect((await token.get("/api/me")).status).toBe(401);
  expect((await client().get(followed(link))).headers["set-cookie"]).toBeUndefined();
  expect((await client().post("/api/auth/sign-in", { name: "Ana", password: PASSWORD })).status).toBe(401);
  expect((await owner.get("/api/audit")).body.items).toContainEqual(
    expect.objectContaining({ actor: "Ana", action: "member_joined" }),
  );
});

test("the first admin can be neither removed nor demoted, so a team always has an admin", async () => {
  const { owner, join } = await startTeam();
  for (const admin of [owner, await join("Ana", "admin")]) {
    await expect(admin.mutate("team.resetSignIn", { id: "owner" })).rejects.toThrow("owner cannot be reset");
    await expect(admin.mutate("team.remove", { id: "owner" })).rejects.toThrow("owner cannot be removed");
    await expect(admin.mutate("team.changeRole", { id: "owner", role: "member" })).rejects.toThrow(
      "owner cannot be demoted",
    );
  }
});

test("resetting a sign-in ends the old ways in, and its link leads to choosing a new password", async () => {
  const { owner, join, client } = await startTeam();
  const ana = await join("Ana", "member");
  const { token } = await ana.mutate("tokens.create", {
    name: "Phone",
    role: "member",
    expires_in_days: null,
  });
  const script = client({ authorization: `Bearer ${token}` });
  expect((await script.get("/api/me")).status).toBe(200);

  const link = await owner.mutate("team.resetSignIn", { id: ana.id });

  expect((await script.get("/api/me")).status).toBe(401);
  expect((await ana.get("/api/me")).status).toBe(401);
  const browser = client();
  expect((await browser.get(followed(link))).headers.location).toBe("/settings/account");
  expect((await browser.get("/api/me")).body).toMatchObject({ name: "Ana", has_password: false });
});

test("a removed admin cannot come back through a reset link that they made", async () => {
  const { owner, join, client } = await startTeam();
  const [ana, ben] = [await join("Ana", "admin"), await join("Ben", "admin")];
  const link = await ana.mutate("team.resetSignIn", { id: ben.id });

  await owner.mutate("team.remove", { id: ana.id });

  expect((await client().get(followed(link))).headers["set-cookie"]).toBeUndefined();
});

test("an invitation can be withdrawn although someone's private session has the same id", async () => {
  const { owner, url, join, tokenOf } = await startTeam();
  const { token } = await tokenOf(await join("Ada", "member"), "terminal");
  const { id } = await owner.mutate("team.invite", { role: "member" });
  const report = (session) =>
    terminalSession(url, token, { id: session }).report({ state: "idle", prompt: "Hi" });
  expect(await Promise.all(["a", "b", "c"].map(report))).toContain(id);
  await owner.mutate("team.withdrawInvite", { id });
  expect((await owner.query("team.invites")).items).toEqual([]);
});
