import { execFile } from "node:child_process";
import { statSync } from "node:fs";
import { join } from "node:path";
import { setImmediate } from "node:timers/promises";
import { promisify } from "node:util";
import { expect, test, vi } from "vitest";
import { freshDatabase, openTestDatabase } from "../../test/database.ts";
import { administer } from "../../test/postgres.ts";
import { openDatabase } from "./open-database.ts";

const insert = 'INSERT INTO "Counter" ("name", "value") VALUES (?, ?)';
const names = async ({ prisma }) => (await prisma.counter.findMany()).map((row) => row.name).sort();

const writers = {
  "the hot commit": (database, after) =>
    database.transaction(async (tx) => {
      await tx.query(insert, ["inside", 1]);
      await after();
    }),
  "Prisma's transaction": (database, after) =>
    database.prisma.$transaction(async (tx) => {
      await tx.counter.create({ data: { name: "inside", value: 1 } });
      await after();
    }),
};

test.for(Object.keys(writers))("%s commits", async (kind) => {
  const database = await openTestDatabase();
  await writers[kind](database, () => {});
  expect(await names(database)).toEqual(["inside"]);
});

test.for(Object.keys(writers))(
  "a rollback of %s neither loses another write nor shows its own",
  async (kind) => {
    const database = await openTestDatabase();
    let outside: Promise<unknown[]> | undefined;
    const failing = writers[kind](database, async () => {
      outside = Promise.all([
        database.prisma.counter.count({ where: { name: "inside" } }),
        database.query('SELECT "name" FROM "Counter" WHERE "name" = ?', ["inside"]),
        database.prisma.counter.create({ data: { name: "outside", value: 1 } }),
      ]);
      for (let turn = 0; turn < 50; turn++) await setImmediate();
      throw new Error("undo");
    });
    await expect(failing).rejects.toThrow("undo");
    expect((await outside)?.slice(0, 2)).toEqual([0, []]);
    expect(await names(database)).toEqual(["outside"]);
  },
);

test("a transaction takes no statement after its end", async () => {
  const database = await openTestDatabase();
  const tx = await database.transaction(async (tx) => tx);
  await expect(async () => tx.query(insert, ["late", 1])).rejects.toThrow("has ended");
});

test("a query gives rows with plain numbers, and leaves a quoted question mark alone", async () => {
  const database = await openTestDatabase();
  const sql = `INSERT INTO "Counter" ("name", "value") VALUES ('why?', ?) RETURNING "name", "value"`;
  expect(await database.transaction(async (tx) => tx.query(sql, [7]))).toEqual([{ name: "why?", value: 7 }]);
});

test("Prisma and plain SQL read and match a date that the hot commit wrote, in any time zone", async ({
  onTestFinished,
}) => {
  vi.stubEnv("TZ", "Asia/Kathmandu");
  vi.stubEnv("PGOPTIONS", "-c TimeZone=America/Denver");
  onTestFinished(() => void vi.unstubAllEnvs());
  const database = await openTestDatabase();
  const at = new Date("2027-03-14T09:30:00.123Z");
  const sql = 'INSERT INTO "HistoryEvent" ("flowRunId", "seq", "type", "at", "data") VALUES (1, 1, ?, ?, ?)';
  await database.transaction(async (tx) => tx.query(sql, ["wait", at, "{}"]));
  expect(await database.prisma.historyEvent.findMany({ where: { at } })).toMatchObject([{ at }]);
  expect(await database.query('SELECT "at" FROM "HistoryEvent" WHERE "at" = ?', [at])).toEqual([
    { at: at.getTime() },
  ]);
});

test("a duplicate key keeps Prisma's error code", async () => {
  const { prisma } = await openTestDatabase();
  const create = () => prisma.counter.create({ data: { name: "one", value: 1 } });
  await create();
  await expect(create()).rejects.toMatchObject({ code: "P2002" });
});

test("three processes migrate and write one new database at once", async () => {
  const place = await freshDatabase({ migrated: false });
  const program = `
    const { openDatabase } = await import(${JSON.stringify(join(import.meta.dirname, "open-database.ts"))});
    const database = await openDatabase(${JSON.stringify(place)});
    for (let n = 0; n < 20; n++) {
      await database.prisma.$transaction(async (tx) => {
        const value = await tx.counter.count();
        await tx.counter.create({ data: { name: process.pid + "-" + n, value } });
      });
    }
    await database.close();`;
  await Promise.all([1, 2, 3].map(() => promisify(execFile)(process.execPath, ["-e", program])));
  expect(await names(await openTestDatabase(place))).toHaveLength(60);
});

test("data from a newer version is refused", async () => {
  const place = await freshDatabase();
  const { prisma } = await openTestDatabase(place);
  await prisma.$executeRaw`INSERT INTO "Migration" VALUES ('9999-future', '')`;
  await expect(openDatabase(place)).rejects.toThrow(/newer version.*9999-future/);
});

test("a new data folder is its owner's alone", async () => {
  const place = await freshDatabase();
  const dataDir = join(place.dataDir, "a", "b");
  await openTestDatabase({ ...place, dataDir });
  expect(statSync(dataDir).mode & 0o777).toBe(0o700);
});

test("PostgreSQL cutting every connection fails the open transaction and nothing after it", async ({
  skip,
}) => {
  const place = await freshDatabase();
  if (!place.url) return skip();
  const name = new URL(place.url).pathname.slice(1);
  const database = await openTestDatabase(place);
  await Promise.all([names(database), database.prisma.project.count()]);
  const cut = () =>
    administer(`SELECT pg_terminate_backend(pid, 10000) FROM pg_stat_activity WHERE datname = '${name}'`);
  await expect(writers["the hot commit"](database, cut)).rejects.toThrow();
  await expect.poll(() => names(database)).toEqual([]);
  await writers["the hot commit"](database, () => {});
  expect(await names(database)).toEqual(["inside"]);
});
