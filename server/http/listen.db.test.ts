import { hostname } from "node:os";
import { expect, onTestFinished, test, vi } from "vitest";
import { httpClient } from "../../test/http-client.ts";
import { startTeam } from "../../test/team.ts";
import { publicUrl } from "../auth/address.ts";
import { listen } from "./listen.ts";

async function listenAgain(app, options) {
  const server = await listen(app, { host: "127.0.0.1", port: 0, ...options });
  onTestFinished(() => server.close());
  return server;
}

test("a foreign Host is refused on every path, with the way to allow it", async () => {
  const { owner, configure } = await startTeam();

  for (const host of ["board.test", "127.0.0.1.board.test", "localhost.board.test:80", "192.0.2.1"]) {
    for (const path of ["/api/me", "/api/health", "/sign-in"]) {
      expect(await owner.get(path, { host })).toMatchObject({
        status: 403,
        body: { error: "forbidden", message: expect.stringContaining("public_url") },
      });
    }
  }
  configure("public_url: http://board.test:8080");
  for (const host of ["localhost:9000", "[::1]:9000", "Board.Test:8080"]) {
    expect((await owner.get("/api/me", { host })).status).toBe(200);
  }
});

test("a slip in the settings does not lock the team out", async () => {
  const { owner, configure } = await startTeam();
  configure("public_url: http://board.test");
  await owner.get("/api/me", { host: "board.test" });

  configure("public_url: [");

  expect((await owner.get("/api/me", { host: "board.test" })).status).toBe(200);
});

test("a server that listens beyond loopback answers to this machine's name, and links use it", async () => {
  const { app, owner } = await startTeam();
  const { url } = await listenAgain(app, { host: "0.0.0.0" });
  const host = `${hostname().split(".")[0].toLowerCase()}.local:${new URL(url).port}`;
  const browser = httpClient(url, { host, origin: `http://${host}`, cookie: owner.cookie() });

  expect((await browser.mutate("team.invite", { role: "member" })).url).toContain(`http://${host}/join#`);
  expect((await browser.get("/api/me", { host: "board.test" })).status).toBe(403);
  expect((await owner.get("/api/me", { host })).status).toBe(403);
});

test("a cookie authorises no write from another site, or from another port of this machine", async () => {
  const { url, owner, configure } = await startTeam();
  const invite = async (headers) => (await owner.post("/api/invites", { role: "admin" }, headers)).status;

  for (const headers of [
    { origin: "https://board.test" },
    { origin: "http://127.0.0.1:3000" },
    { origin: "null" },
    { "sec-fetch-site": "same-site" },
    { "content-type": "text/plain" },
  ]) {
    expect(await invite(headers), JSON.stringify(headers)).toBe(403);
  }
  expect((await owner.get("/api/trpc/team.invite?input={}")).status).toBe(400);
  expect((await owner.query("team.invites")).items).toEqual([]);

  expect(await invite({ origin: url, "sec-fetch-site": "same-origin" })).toBe(200);
  configure("public_url: https://board.test");
  expect(await invite({ origin: "https://board.test" })).toBe(200);
});

test("a signed-out page load goes to the sign-in page and keeps its place, and assets are open", async () => {
  const { app, owner } = await startTeam();
  const { url } = await listenAgain(app, {
    pages: (request, response) => response.end(`page ${request.url}`),
  });
  const stranger = httpClient(url);

  expect((await stranger.get("/")).headers.location).toBe("/sign-in");
  expect((await stranger.get("/flow-runs/7?tab=a")).headers.location).toBe(
    "/sign-in?next=%2Fflow-runs%2F7%3Ftab%3Da",
  );
  for (const path of ["/sign-in?next=/", "/join", "/_next/static/a.js", "/sw.js", "/manifest.webmanifest"]) {
    expect((await stranger.get(path)).body).toBe(`page ${path}`);
  }
  const page = await stranger.get("/flow-runs/7", { cookie: owner.cookie() });
  expect(page.body).toBe("page /flow-runs/7");
  for (const { headers } of [page, await stranger.get("/api/me")]) {
    expect(headers["content-security-policy"]).toMatch(/img-src 'self' data: blob:;.*frame-ancestors 'none'/);
    expect(headers["referrer-policy"]).toBe("no-referrer");
  }
});

test("links point to the address last listened on, and a busy port is a clear refusal", async () => {
  const { app } = await startTeam();
  const { url } = await listenAgain(app);

  await expect(listenAgain(app, { port: Number(new URL(url).port) })).rejects.toThrow(/in use.*--port/);

  expect(publicUrl(app)).toBe(url);
});

test("while the database is away a page is still sent, and the API gives nothing", async () => {
  const { app, owner } = await startTeam();
  app.logger.level = "silent";
  await owner.get("/api/me");
  const away = vi.fn().mockRejectedValue(new Error("The database cannot be reached."));
  const cutOff = { ...app, db: { ...app.db, prisma: { user: app.db.prisma.user, $queryRaw: away } } };
  const { url } = await listenAgain(cutOff, { pages: async (_request, response) => response.end("page") });
  const browser = httpClient(url, { cookie: owner.cookie() });

  expect(await browser.get("/")).toMatchObject({ status: 200, body: "page" });
  expect((await browser.get("/api/me")).status).toBe(503);
});
