import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, existsSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, inject, onTestFinished, test } from "vitest";
import { freshDatabase } from "../../test/database.ts";
import { spawnServer, startServer } from "../../test/server.ts";

const PGBOUNCER = "/usr/sbin/pgbouncer";
const onPostgres = inject("postgresTemplate") !== undefined;
const greet = { steps: { ask: { ask: "Go?" }, greet: { run: "echo hello" } } };

async function health({ url }) {
  const reply = await fetch(`${url}/api/health`);
  return { status: reply.status, body: await reply.json() };
}

const unavailable = (cause) => ({
  status: 503,
  body: { error: "unavailable", message: expect.stringContaining(cause) },
});

/** PgBouncer in session mode with its default settings, on a socket in a folder of its own. */
async function startPgBouncer(databaseUrl) {
  const { hostname, port, username, password, pathname } = new URL(databaseUrl);
  const folder = mkdtempSync(join(tmpdir(), "pgbouncer-"));
  chmodSync(folder, 0o777);
  const target = `host=${hostname} port=${port || 5432} user=${username} ${password && `password=${password}`}`;
  const config = join(folder, "pgbouncer.ini");
  const settings = ["pool_mode = session", "auth_type = any", `unix_socket_dir = ${folder}`];
  writeFileSync(
    config,
    ["[databases]", `${pathname.slice(1)} = ${target}`, "[pgbouncer]", ...settings, ""].join("\n"),
  );
  let child: ChildProcess;
  async function start() {
    // It refuses to run as root.
    child = spawn(PGBOUNCER, [...(process.getuid() === 0 ? ["-u", "nobody"] : []), config], {
      stdio: "ignore",
    });
    await expect.poll(() => existsSync(join(folder, ".s.PGSQL.6432"))).toBe(true);
  }
  async function stop() {
    if (child.kill("SIGKILL")) await once(child, "exit");
    rmSync(join(folder, ".s.PGSQL.6432"), { force: true });
  }
  onTestFinished(() => stop().then(() => rmSync(folder, { recursive: true })));
  await start();
  return { url: `postgres://${username}@${encodeURIComponent(folder)}:6432${pathname}`, start, stop };
}

test.runIf(onPostgres && existsSync(PGBOUNCER))(
  "the server works through PgBouncer, and says so while the database is away",
  async () => {
    const pooler = await startPgBouncer((await freshDatabase({ migrated: false })).url);
    const server = await spawnServer({ flows: { greet }, env: { DATABASE_URL: pooler.url } });
    const id = await server.start("greet");
    await server.waitAt(id);

    await pooler.stop();
    expect(await health(server)).toMatchObject(unavailable("database is not reachable"));
    expect(await server.send("/flow-runs", { flow: "greet" })).toMatchObject(unavailable("not reachable"));
    expect((await server.send("/trpc/projects.list?input={}")).status).toBe(503);

    await pooler.start();
    expect(await health(server)).toEqual({ status: 200, body: { ok: true } });
    await server.act(id, "answer", { answer: "yes" });
    await server.until(id, { status: "done", result: "hello" });
  },
);

test.runIf(!onPostgres)("a full database gives 503, and the log says what was lost", async () => {
  const run = "touch begun; until [ -e go ]; do sleep 0.05; done; seq 500000 >&2; touch printed";
  const big = { args: { text: {} }, steps: { ask: { ask: "{{ args.text }}" } } };
  const server = await startServer({ flows: { big, talk: { steps: { talk: { run } } } } });
  const limitPages = (count) => server.app.db.prisma.$queryRawUnsafe(`PRAGMA max_page_count = ${count}`);
  const id = await server.start("talk");
  await expect.poll(() => existsSync(join(server.projectDir, "begun"))).toBe(true);
  const runId = (await server.get(id)).run.id;

  await server.app.db.prisma.$queryRawUnsafe("VACUUM");
  await limitPages(1);
  const started = await server.send("/flow-runs", { flow: "big", args: { text: "x".repeat(16_000) } });
  expect(started).toMatchObject(unavailable("disk is full"));
  expect(await health(server)).toMatchObject(unavailable("disk is full"));
  writeFileSync(join(server.projectDir, "go"), "");
  await expect.poll(() => existsSync(join(server.projectDir, "printed"))).toBe(true);

  await limitPages(1_000_000);
  await server.until(id, { status: "done" });
  expect((await health(server)).status).toBe(200);
  const log = async () => JSON.stringify(await server.app.db.prisma.logChunk.findMany({ where: { runId } }));
  await expect.poll(async () => /characters of output were lost here/.test(await log())).toBe(true);
});
