import {
  existsSync,
  globSync,
  mkdirSync,
  readFileSync,
  rmSync,
  statSync,
  truncateSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import Sqlite from "better-sqlite3";
import { expect, inject, onTestFinished, test } from "vitest";
import { runOn } from "../../../test/command.ts";
import { freshDatabase, openTestDatabase } from "../../../test/database.ts";
import { tempFolder } from "../../../test/git.ts";
import { httpClient } from "../../../test/http-client.ts";
import { startReceiver } from "../../../test/receiver.ts";
import { spawnServe } from "../../../test/serve.ts";
import { restClient, spawnServer, startServer } from "../../../test/server.ts";
import { writeSite } from "../../../test/site.ts";
import { startTeam } from "../../../test/team.ts";
import { tablesAfter } from "../../store/backup/tables.ts";
import { writeBackup } from "../../store/backup/write-backup.ts";
import { lockDataFolder } from "../../store/data-folder.ts";
import { Prisma } from "../../store/generated/sqlite/client.ts";
import { pendingMigrations } from "../../store/migrate.ts";
import { openDatabase } from "../../store/open-database.ts";
import { restoreBackup } from "./restore.ts";

const onPostgres = Boolean(inject("postgresTemplate"));
const flows = {
  ship: {
    steps: {
      build: { run: "echo built | tee -a builds" },
      gate: { ask: "Ship?" },
      ship: { run: "echo shipped" },
    },
  },
};
const tables = tablesAfter(pendingMigrations("sqlite", []));

async function freshPlace(options = {}) {
  const { dataDir, url } = await freshDatabase(options);
  return { dataDir, databaseUrl: url };
}

async function withPrisma({ dataDir, databaseUrl }, work) {
  const database = await openDatabase({ dataDir, url: databaseUrl });
  return work(database.prisma).finally(() => database.close());
}

const modelOf = (prisma, { name }) => prisma[name[0].toLowerCase() + name.slice(1)];
const readAll = (place) =>
  withPrisma(place, async (prisma) => {
    const all = {};
    for (const table of tables) all[table.name] = await modelOf(prisma, table).findMany();
    all.AuditEntry = all.AuditEntry.filter(({ action }) => action !== "backup_restored");
    return all;
  });

/** A backup of a folder that has one row in each table, with awkward values. */
async function fullBackup(place = { dataDir: tempFolder() }) {
  const values = {
    TEXT: `'"é😀\\\n$1?`,
    BLOB: Uint8Array.of(0, 255, 39, 92),
    INTEGER: 7,
    REAL: 0.1 + 0.2,
    BOOLEAN: true,
    DATETIME: new Date(1_799_000_000_123),
  };
  await withPrisma(place, async (prisma) => {
    for (const table of tables) {
      const data = Object.fromEntries(table.columns.map(({ name, type }) => [name, values[type]]));
      await modelOf(prisma, table).create({
        data: table.name === "Worker" ? { ...data, settled: false } : data,
      });
    }
  });
  const file = join(tempFolder(), "backup.db");
  await writeBackup(place, file);
  return { place, file };
}

function edit(file, sql) {
  new Sqlite(file).exec(sql).close();
}

test("a backup covers every model", () => {
  expect(tables.map(({ name }) => name).sort()).toEqual(Object.keys(Prisma.ModelName).sort());
});

test("every value of every table survives the way from SQLite to this database and back", async () => {
  const { place: first, file } = await fullBackup();
  const second = await freshPlace({ migrated: false });
  await restoreBackup(second, file, { replace: false });
  expect(await readAll(second)).toEqual(await readAll(first));

  const third = { dataDir: tempFolder() };
  await writeBackup(second, `${file}.2`);
  await restoreBackup(third, `${file}.2`, { replace: false });
  expect(await readAll(third)).toEqual(await readAll(first));
  for (const place of [second, third]) {
    const added = await withPrisma(place, (prisma) =>
      prisma.project.create({ data: { name: "new", path: "/new" } }),
    );
    expect(added.id).toBe(8);
  }
});

test("a running server is backed up, steps aside for the restore, and finishes the flow run that waited", async () => {
  const server = await spawnServer({ flows });
  const config = join(server.dataDir, "config.yaml");
  const settings = readFileSync(config, "utf8");
  const globalFlows = join(server.dataDir, "flows");
  mkdirSync(globalFlows, { recursive: true });
  writeFileSync(join(globalFlows, "kept.yaml"), "kept");
  const kept = await server.start("ship");
  const { wait_id } = await server.waitAt(kept);
  const { stdout: file } = await runOn(server, "backup", `${server.projectDir}/new folder/`);
  expect(file).toContain("/new folder/needs-you");
  expect(statSync(file).mode & 0o777).toBe(0o600);

  await server.act(kept, "stop");
  const later = await server.start("ship");
  const laterWait = await server.waitAt(later);
  writeFileSync(config, "concurrency: 9\n");
  rmSync(join(globalFlows, "kept.yaml"));
  writeFileSync(join(globalFlows, "later.yaml"), "later");
  expect(await runOn(server, "restore", file)).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining("--replace"),
  });
  expect((await server.get(kept)).status).toBe("stopped");

  expect(await runOn(server, "restore", file, "--replace")).toMatchObject({ exitCode: 0, stderr: "" });
  await expect.poll(() => server.send(`/flow-runs/${later}`)).toMatchObject({ status: 404 });
  expect(readFileSync(config, "utf8")).toBe(settings);
  expect(globSync("*", { cwd: globalFlows })).toEqual(["kept.yaml"]);
  await server.api(`/flow-runs/${kept}/answer`, { wait_id, answer: "yes" });
  await server.until(kept, { status: "done", result: "shipped" });
  const newest = await server.start("ship");
  expect(newest).toBeGreaterThan(later);
  expect((await server.waitAt(newest)).wait_id).toBeGreaterThan(laterWait.wait_id);

  const [safetyCopy] = globSync(join(server.dataDir, "backups/before-restore-*"));
  expect(await runOn(server, "restore", safetyCopy, "--replace")).toMatchObject({ exitCode: 0 });
  await expect.poll(() => server.get(later)).toMatchObject({ status: "waiting" });
  expect(readFileSync(join(globalFlows, "later.yaml"), "utf8")).toBe("later");
});

test("access that ended after a backup does not come back with it, unless the data is another's", async () => {
  const { place, owner, join: addMember, tokenOf, invite } = await startTeam();
  const [ada, bo] = [await addMember("Ada", "member"), await addMember("Bo", "admin")];
  const revoked = await tokenOf(owner, "admin");
  await tokenOf(ada, "member");
  await invite("admin");
  const file = join(tempFolder(), "backup.db");
  await writeBackup(place, file);
  const readAccess = async (from) => {
    const { User, Account, Session, ApiToken, Link, RemovedName } = await readAll(from);
    const sorted = (values) => values.toSorted();
    return {
      members: sorted(User.map(({ name, role }) => `${name} ${role}`)),
      passwords: sorted(Account.map(({ password }) => password)),
      sessions: sorted(Session.map(({ id }) => id)),
      tokens: sorted(ApiToken.map(({ id }) => id)),
      Link,
      RemovedName,
    };
  };
  const atBackup = await readAccess(place);

  await owner.mutate("team.remove", { id: ada.id });
  await owner.mutate("team.changeRole", { id: bo.id, role: "viewer" });
  await owner.mutate("tokens.revoke", { id: revoked.id });
  await owner.mutate("team.withdrawInvite", { id: atBackup.Link[0].id });
  await bo.mutate("account.setPassword", { password: "another long password" });
  await bo.post("/api/auth/sign-out");
  const atRestore = await readAccess(place);
  expect(atRestore).toMatchObject({
    members: ["Bo viewer", "owner admin"],
    tokens: [atBackup.tokens[0]],
    Link: [],
  });

  const later = await freshPlace({ migrated: false });
  await writeBackup(place, `${file}.later`);
  await restoreBackup(later, `${file}.later`, { replace: false });
  await restoreBackup(later, file, { replace: true });
  expect(await readAccess(later)).toEqual(atRestore);

  const { place: unrelated } = await fullBackup(await freshPlace());
  await restoreBackup(unrelated, file, { replace: true });
  expect(await readAccess(unrelated)).toEqual(atBackup);
});

test("a webhook keeps the secret that it got after a backup, and a removed one comes back paused", async () => {
  const server = await startServer({ flows });
  const receiver = await startReceiver();
  onTestFinished(receiver.close);
  const kinds = Object.entries({
    "/incoming-webhooks": { scheme: "bearer", flow: "ship" },
    "/outgoing-webhooks": { url: receiver.url, events: ["wait.opened"] },
  });
  for (const [path, fields] of kinds)
    for (const name of ["Kept", "Removed"]) await server.api(path, { name, ...fields });
  const file = join(tempFolder(), "backup.db");
  await writeBackup(server, file);
  const secrets = [];
  for (const [path] of kinds) {
    secrets.push((await server.api(`${path}/1/secret`, {})).secret);
    await server.send(`${path}/2`, undefined, {}, "DELETE");
  }

  const later = await freshPlace({ migrated: false });
  await writeBackup(server, `${file}.later`);
  await restoreBackup(later, `${file}.later`, { replace: false });
  await restoreBackup(later, file, { replace: true });
  const { IncomingWebhook, OutgoingWebhook } = await readAll(later);
  expect(
    [IncomingWebhook, OutgoingWebhook].map((rows) => rows.toSorted((a, b) => a.id - b.id)),
  ).toMatchObject(secrets.map((secret) => [{ secret, paused: false }, { paused: true }]));
});

test.runIf(onPostgres)(
  "the move from SQLite keeps sign-ins, tokens and waits, and a waiting flow run is finished",
  async () => {
    const site = writeSite({ dataDir: tempFolder(), projectDir: tempFolder() }, { flows, git: true });
    const serve = async (port, DATABASE_URL) => {
      const running = await spawnServe(
        ["--data", site.dataDir, "--project", site.projectDir, "--port", port],
        { DATABASE_URL },
      );
      onTestFinished(() => running.stop());
      return running;
    };
    const before = await serve("0", "");
    const browser = httpClient(before.url);
    await browser.get(before.link);
    const server = restClient(before.url, (await runOn(site, "token", "create")).stdout);
    const id = await server.start("ship");
    await server.waitAt(id);
    const [flowRun, history] = [await server.get(id), await server.history(id)];
    await before.stop();

    const { databaseUrl } = await freshPlace({ migrated: false });
    const { stdout: file } = await runOn(site, "backup");
    expect(await runOn({ ...site, databaseUrl }, "restore", file)).toMatchObject({ exitCode: 0 });
    const after = await serve(new URL(before.url).port, databaseUrl);
    expect((await browser.get(`/api/flow-runs/${id}`)).body).toEqual(flowRun);
    expect(await server.history(id)).toEqual(history);
    await server.act(id, "answer", { answer: "yes" });
    await server.until(id, { status: "done", steps: { build: { runs: 1 } }, result: "shipped" });
    expect(await server.start("ship")).toBe(id + 1);
    await after.stop();
  },
);

test.for([
  {
    says: /backup was written by a newer version/,
    spoil: (file) => edit(file, `INSERT INTO "Migration" VALUES ('9000-next', '')`),
  },
  {
    says: /an unexpected file: \.\.\/x/,
    spoil: (file) => edit(file, `INSERT INTO "BackupFile" VALUES ('../x', x'00')`),
  },
  { says: /Cannot restore .*malformed/, spoil: (file) => truncateSync(file, statSync(file).size / 2) },
  { says: /not a database/, spoil: (file) => writeFileSync(file, "some notes, and no backup at all") },
  { says: /holds no database/, spoil: (file) => writeFileSync(file, "") },
  { says: /There is no file/, spoil: (file) => rmSync(file) },
  { says: /is a folder/, spoil: (file) => [rmSync(file), mkdirSync(file)] },
])("a restore that says $says changes nothing", async ({ says, spoil }) => {
  const { place, file } = await fullBackup(await freshPlace());
  const before = await readAll(place);
  spoil(file);
  await expect(restoreBackup(place, file, { replace: true })).rejects.toThrow(says);
  expect(await readAll(place)).toEqual(before);
});

test.runIf(onPostgres)("a restore that fails at its last table is rolled back, files and all", async () => {
  const { place, file } = await fullBackup(await freshPlace());
  const before = await readAll(place);
  edit(file, `DELETE FROM "Project"; UPDATE "Workspace" SET "pullNumber" = 1e12`);
  writeFileSync(join(place.dataDir, "config.yaml"), "concurrency: 2\n");
  await expect(restoreBackup(place, file, { replace: true })).rejects.toThrow(/rolled back/);
  expect(await readAll(place)).toEqual(before);
  expect(existsSync(join(place.dataDir, "config.yaml"))).toBe(true);
});

test("a restore gives up on a process that does not close the database", async () => {
  const { file } = await fullBackup();
  const server = await startServer({ flows });
  onTestFinished(lockDataFolder(server.dataDir));
  const id = await server.start("ship");
  await expect(restoreBackup(server, file, { replace: true, patienceMs: 0 })).rejects.toThrow(/Stop it/);
  await server.waitAt(id);
});

test.skipIf(onPostgres)("a damaged database is set aside and replaced", async () => {
  const { place, file } = await fullBackup();
  const before = await readAll(place);
  writeFileSync(join(place.dataDir, "needs-you.db"), "what is left of a database");
  const { safetyCopy } = await restoreBackup(place, file, { replace: true });
  expect(readFileSync(safetyCopy, "utf8")).toBe("what is left of a database");
  expect(await readAll(place)).toEqual(before);
});

test("backup refuses a place with no data, and a file that exists", async () => {
  const place = await freshPlace({ migrated: false });
  expect((await runOn(place, "backup")).stderr).toMatch(/There is no data/);
  await openTestDatabase({ dataDir: place.dataDir, url: place.databaseUrl });
  const { stdout: file } = await runOn(place, "backup", tempFolder());
  expect(await runOn(place, "backup", file)).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining("already exists"),
  });
});
