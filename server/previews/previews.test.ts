import { once } from "node:events";
import { existsSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { expect, test } from "vitest";
import { startServer } from "../../test/server.ts";

const app = `
const fs = require("node:fs");
require("node:http").createServer((request, reply) => {
  reply.setHeader("set-cookie", ["own=1; Domain=example.com", "needs-you-x.session_token=tossed"]);
  reply.end(JSON.stringify({ headers: request.headers, work: fs.readFileSync("work", "utf8"), seesData: fs.existsSync(process.argv[2]) }));
}).on("upgrade", (request, socket) => {
  socket.write("HTTP/1.1 101 OK\\r\\nConnection: Upgrade\\r\\nUpgrade: websocket\\r\\nSet-Cookie: needs-you-x=tossed\\r\\n\\r\\n");
  socket.pipe(socket);
}).listen(process.env.PORT);`;

async function withWork(settings = {}) {
  const flows = { build: { steps: { build: { run: "printf built > work" }, review: { ask: "Good?" } } } };
  const server = await startServer({ git: true, flows, files: { "app.cjs": app }, settings });
  const id = await server.start("build");
  await server.waitAt(id);
  const setCommand = (preview) => server.app.db.prisma.project.updateMany({ data: { preview } });
  await setCommand(`node app.cjs ${join(server.dataDir, "config.yaml")}`);
  const open = async () => new URL((await server.api(`/flow-runs/${id}/preview`, {})).url);
  return { server, id, open, setCommand };
}

/** Sends to a loopback port of the server's, under the name in `url`. */
const send = (port, url, headers = {}) =>
  request({
    host: "127.0.0.1",
    port,
    path: url.pathname,
    agent: false,
    headers: { host: url.host, ...headers },
  }).end();

async function get(port, url, headers) {
  const [reply] = await once(send(port, url, headers), "response");
  return { status: reply.statusCode, cookies: reply.headers["set-cookie"], body: await text(reply) };
}

const passOf = async (port, link) => (await get(port, link)).cookies[0].split(";")[0];

test.each([
  { where: "a port of its own", settings: {} },
  { where: "the address in preview_url", settings: { preview_url: "http://*.preview.example.com" } },
])(
  "a preview at $where serves the work from the sandbox, to members only, and never sees a sign-in",
  async ({ settings }) => {
    const { server, id, open } = await withWork(settings);
    const link = await open();
    const [port, home] = [link.port || new URL(server.url).port, new URL("/", link)];
    expect(link.origin).not.toBe(server.url);
    const pass = await passOf(port, link);
    expect((await get(port, link)).cookies).toBeUndefined();
    for (const headers of [{}, { cookie: `${pass}0` }, { cookie: pass, origin: "http://other.example.com" }])
      expect((await get(port, home, headers)).status).toBe(401);

    const cookie = `needs-you-1234.session_token=board; own=1; ${pass}`;
    await expect.poll(async () => (await get(port, home, { cookie })).status).toBe(200);
    const { body, cookies } = await get(port, new URL("/api/flow-runs", link), { cookie });
    expect(JSON.parse(body)).toMatchObject({ headers: { cookie: "own=1" }, work: "built", seesData: false });
    expect(cookies).toEqual(["own=1"]);
    expect((await server.send("/flow-runs", undefined, { origin: link.origin })).status).toBe(403);

    const upgrade = { cookie, connection: "upgrade", upgrade: "websocket" };
    const [reply, socket] = await once(send(port, home, upgrade), "upgrade");
    expect(reply.headers["set-cookie"]).toBeUndefined();
    socket.write("ping");
    expect(String(await once(socket, "data"))).toBe("ping");
    const closed = once(socket, "close");
    await server.api(`/flow-runs/${id}/stop-preview`, {});
    await closed;

    const next = await open();
    const again = { cookie: await passOf(next.port || port, next) };
    await server.app.db.prisma.apiToken.deleteMany();
    expect((await get(next.port || port, new URL("/", next), again)).status).toBe(401);
  },
);

test("a preview shows why its command ended, stops when idle, and says what it lacks", async () => {
  const { server, id, open, setCommand } = await withWork({
    preview_url: "http://preview.example.com",
    preview_idle_minutes: 0.05,
  });
  const { port } = new URL(server.url);
  await setCommand("echo '<b>broken'; exit 3");
  const link = await open();
  const cookie = await passOf(port, link);
  const page = async () => (await get(port, new URL("/", link), { cookie })).body;
  await expect.poll(page).toMatch(/exit code 3.*&#60;b&#62;broken/s);
  await expect.poll(page).toContain("This preview has stopped");
  await setCommand(null);
  expect((await server.send(`/flow-runs/${id}/preview`, {})).body.message).toContain("no preview command");
});

test("the preview of an ended flow run installs its packages again", async () => {
  const files = { "app.cjs": app, ".gitignore": "packages\n" };
  const server = await startServer({
    git: true,
    files,
    flows: { build: { steps: { build: { run: "printf built > work" } } } },
  });
  const data = { setup: "mkdir packages; cp app.cjs packages", preview: "node packages/app.cjs" };
  await server.app.db.prisma.project.updateMany({ data });
  const { id } = await server.until(await server.start("build"), { status: "done" });
  const { path } = await server.api(`/flow-runs/${id}/workspace`);
  await expect.poll(() => existsSync(join(path, "packages"))).toBe(false);
  const link = new URL((await server.api(`/flow-runs/${id}/preview`, {})).url);
  const cookie = await passOf(link.port, link);
  await expect
    .poll(async () => (await get(link.port, new URL("/", link), { cookie })).body)
    .toContain('"work":"built"');
});
