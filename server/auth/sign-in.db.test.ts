import { expect, test } from "vitest";
import { followed, PASSWORD, startTeam } from "../../test/team.ts";
import { createLoginLink } from "./links.ts";

const past = new Date(Date.now() - 1000);
const signIn = (browser, name, password, headers) =>
  browser.post("/api/auth/sign-in", { name, password }, headers);

test("a login link signs one browser in as owner, however many open it at once", async () => {
  const { app, url, client } = await startTeam();
  const link = await createLoginLink(app);
  expect(link.startsWith(`${url}/`)).toBe(true);

  const browsers = Array.from({ length: 8 }, () => client());
  const places = await Promise.all(
    browsers.map(async (browser) => (await browser.get(link)).headers.location),
  );

  expect(places.toSorted()).toEqual(["/", ...Array(7).fill("/sign-in?link=spent")]);
  const winner = browsers[places.indexOf("/")];
  expect((await winner.get("/api/me")).body).toMatchObject({ name: "owner", role: "admin" });
  expect((await winner.get(link)).headers.location).toBe("/");
});

test("a link survives a browser's prefetch, but not its expiry", async () => {
  const { app, client } = await startTeam();
  const [fetchedAhead, left] = [await createLoginLink(app), await createLoginLink(app)];

  await client().send("HEAD", fetchedAhead);
  await client().get(fetchedAhead, { "sec-purpose": "prefetch;prerender" });
  expect((await client().get(fetchedAhead)).headers.location).toBe("/");

  await app.db.prisma.link.updateMany({ data: { expiresAt: past } });
  expect((await client().get(left)).headers["set-cookie"]).toBeUndefined();
});

test("the cookie works over plain HTTP, is Secure over HTTPS, and has a name of this server's own", async () => {
  const [one, other] = [await startTeam(), await startTeam()];
  const cookieFrom = async (headers) => {
    const { pathname } = new URL(await createLoginLink(one.app));
    return (await one.client(headers).get(pathname)).headers["set-cookie"][0];
  };

  expect(await cookieFrom({})).toMatch(/; HttpOnly; SameSite=Lax$/);
  expect(await cookieFrom({ "x-forwarded-proto": "https" })).toMatch(/; Secure$/);
  one.configure("public_url: https://board.test");
  expect(await cookieFrom({ host: "board.test" })).toMatch(/; Secure$/);
  expect(one.owner.cookie().split("=")[0]).not.toBe(other.owner.cookie().split("=")[0]);
});

test("a sign-in is extended by use, and ends when it expires or signs out", async () => {
  const { app, owner, join, client } = await startTeam();
  const { session } = app.db.prisma;
  const soon = new Date(Date.now() + 3_600_000);
  await session.updateMany({ data: { expiresAt: soon } });
  expect((await owner.get("/api/me")).headers["set-cookie"][0]).toContain("Max-Age=2592000");
  expect((await session.findFirst()).expiresAt.getTime()).toBeGreaterThan(soon.getTime());

  const ana = await join("Ana", "member");
  const copy = client({ cookie: ana.cookie() });
  await ana.post("/api/auth/sign-out");
  expect(ana.cookie()).toBe("");
  expect((await copy.get("/api/me")).status).toBe(401);

  await session.updateMany({ data: { expiresAt: past } });
  expect((await owner.get("/api/me")).status).toBe(401);
});

test("a member signs in again with their password, however the name is cased or padded", async () => {
  const { join, client } = await startTeam();
  await join("Zoë O'Neil", "member");
  const browser = client();

  const wrong = await signIn(browser, "Zoë O'Neil", "not the password");
  expect(wrong).toMatchObject({ status: 401, body: (await signIn(browser, "nobody", PASSWORD)).body });
  expect((await signIn(browser, " zoe\u0308 o’neil ", PASSWORD)).status).toBe(200);
  expect((await browser.get("/api/me")).body).toMatchObject({ name: "Zoë O'Neil", role: "member" });
});

test("owner has no password until one is set, which signs out their other browsers", async () => {
  const { app, owner, client } = await startTeam();
  const other = client();
  await other.get(await createLoginLink(app));
  expect((await signIn(client(), "owner", PASSWORD)).status).toBe(401);

  await expect(owner.mutate("account.setPassword", { password: "short" })).rejects.toThrow(
    "password must have at least 10 characters",
  );
  await owner.mutate("account.setPassword", { password: PASSWORD });

  expect((await owner.get("/api/me")).body.has_password).toBe(true);
  expect((await other.get("/api/me")).status).toBe(401);
  expect((await signIn(other, "owner", PASSWORD)).status).toBe(200);
});

test("wrong passwords are limited, even in a burst with forged addresses, and a link still works", async () => {
  const { app, client } = await startTeam();
  const attempts = Array.from({ length: 14 }, (_, n) =>
    signIn(client(), n % 2 ? "owner" : "OWNER", "a wrong guess", { "x-forwarded-for": `192.0.2.${n}` }),
  );

  const statuses = (await Promise.all(attempts)).map((reply) => reply.status);

  expect(statuses.toSorted()).toEqual([...Array(10).fill(401), ...Array(4).fill(429)]);
  expect((await client().get(await createLoginLink(app))).headers.location).toBe("/");
});

test("a QR code signs a phone in as the same member, once, and says when no phone can reach it", async () => {
  const { join, client, configure } = await startTeam();
  const ana = await join("Ana", "viewer");
  const link = await ana.mutate("account.phoneLink");
  expect(link).toMatchObject({ loopback: true, qr_code: expect.stringMatching(/^data:image\/svg/) });
  expect(Date.parse(link.expires_at)).toBeLessThanOrEqual(Date.now() + 5 * 60_000);

  const phone = client();
  await phone.get(followed(link));
  expect((await phone.get("/api/me")).body).toMatchObject({ name: "Ana", role: "viewer" });
  expect((await client().get(followed(link))).headers["set-cookie"]).toBeUndefined();

  configure("public_url: https://board.test/");
  expect(await ana.mutate("account.phoneLink")).toMatchObject({
    loopback: false,
    url: expect.stringMatching(/^https:\/\/board\.test\/sign-in#/),
  });
});

test("there is no sign-up", async () => {
  const { owner, client } = await startTeam();
  const form = { name: "Eve", email: "eve@example.com", password: PASSWORD };

  expect((await client().post("/api/auth/sign-up/email", form)).status).toBe(401);
  expect((await owner.post("/api/auth/sign-up/email", form)).status).toBe(404);
  expect((await client().post("/api/auth/start-session", { userId: "owner" })).status).toBe(401);
});

test.each([
  ["a proxy on this machine", { public_url: "https://board.test" }, "192.0.2.1", "192.0.2.2", 200],
  ["a proxy that names no client", { public_url: "https://board.test" }, "", "", 200],
  [
    "a chain of named proxies",
    { trusted_proxies: ["127.0.0.1", "10.0.0.0/8"] },
    "192.0.2.1, 10.1.1.1",
    "192.0.2.2, 10.1.1.1",
    200,
  ],
  [
    "a proxy, with a forged first hop",
    { trusted_proxies: ["127.0.0.1"] },
    "192.0.2.1",
    "192.0.2.2, 192.0.2.1",
    429,
  ],
  ["a proxy that is not trusted", { trusted_proxies: [] }, "192.0.2.1", "192.0.2.2", 429],
])(
  "after 30 wrong passwords through %s, the next client is told apart or not",
  async (_, settings, first, next, status) => {
    const { client, join, configure } = await startTeam();
    await join("Ana", "member");
    configure(JSON.stringify(settings));
    const guess = (n) => signIn(client(), `name ${n}`, "wrong", { "x-forwarded-for": first });
    await Promise.all(Array.from({ length: 30 }, (_, n) => guess(n)));
    expect((await signIn(client(), "Ana", PASSWORD, { "x-forwarded-for": next })).status).toBe(status);
  },
);
