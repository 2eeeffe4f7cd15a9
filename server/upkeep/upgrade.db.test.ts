import { cpSync, globSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { expect, test, vi } from "vitest";
import { freshDatabase, openTestDatabase } from "../../test/database.ts";
import { FlowRunStore } from "../store/flow-run-store.ts";
import { restoreBackup } from "./restore/restore.ts";

const files = vi.hoisted(() => ({ packageRoot: "" }));
vi.mock("../package-files.ts", () => files);

test("an upgrade first makes a backup, and that older backup restores through the new migration", async () => {
  files.packageRoot = (await freshDatabase()).dataDir;
  const migrations = join(files.packageRoot, "prisma/migrations");
  cpSync("prisma/migrations", migrations, { recursive: true });
  const place = await freshDatabase();
  const old = await openTestDatabase(place);
  await old.prisma.counter.create({ data: { name: "kept", value: 1 } });

  mkdirSync(join(migrations, "9000-next"));
  for (const dialect of ["sqlite", "postgres"]) {
    writeFileSync(
      join(migrations, `9000-next/${dialect}.sql`),
      'CREATE TABLE "Later" ("value" INTEGER); INSERT INTO "Later" SELECT "value" + 1 FROM "Counter"',
    );
  }
  await openTestDatabase(place);
  await openTestDatabase(place);
  const backups = globSync(join(place.dataDir, "backups/*"));
  expect(backups).toEqual([expect.stringContaining("before-9000-next")]);

  const other = await freshDatabase();
  await restoreBackup({ dataDir: other.dataDir, databaseUrl: other.url }, backups[0], { replace: false });
  const restored = await openTestDatabase(other);
  expect(await restored.transaction(async (tx) => tx.query('SELECT * FROM "Later"', []))).toEqual([
    { value: 2 },
  ]);
});

test("a released database is upgraded in place: each flow run gets its origin, and keeps its counts", async () => {
  files.packageRoot = (await freshDatabase()).dataDir;
  const migrations = join(files.packageRoot, "prisma/migrations");
  cpSync("prisma/migrations/0001-initial", join(migrations, "0001-initial"), { recursive: true });
  const backup = join(files.packageRoot, "backup.db");
  writeFileSync(backup, gunzipSync(readFileSync("test/stored-data/0001-initial.db.gz")));
  const place = await freshDatabase({ migrated: false });
  await restoreBackup({ dataDir: place.dataDir, databaseUrl: place.url }, backup, { replace: false });
  await (await openTestDatabase(place)).transaction(async (tx) => {
    await tx.query(`UPDATE "FlowRun" SET "flow" = 'save flow' WHERE "id" = 3 RETURNING "id"`, []);
    await tx.query(
      `UPDATE "FlowRun" SET "flow" = "flow" || ' (trial)' WHERE "id" IN (7, 8) RETURNING "id"`,
      [],
    );
    await tx.query(`UPDATE "FlowRun" SET "startKey" = 'child:31:12' WHERE "id" = 8 RETURNING "id"`, []);
  });

  cpSync("prisma/migrations", migrations, { recursive: true });
  const db = await openTestDatabase(place);
  const flowRuns = new FlowRunStore(db);
  const heads = await flowRuns.heads({ where: { id: { in: [3, 6, 7, 8] } }, orderBy: { id: "asc" } });
  expect(heads.map(({ origin }) => origin)).toEqual([
    { type: "save" },
    { type: "start" },
    { type: "trial" },
    { type: "child", index: 12, trial: true },
  ]);
  expect(heads[1].state.steps.get("loop")).toMatchObject({ runs: 2, chosen: 2 });
  const sums = { _sum: { usd: true, tokens: true, ms: true } } as const;
  const spent = await db.prisma.spend.aggregate(sums);
  expect(spent._sum.ms).toBeGreaterThan(0);
  expect(await db.prisma.daySpend.aggregate(sums)).toEqual(spent);
  expect(await db.prisma.flowRunSpend.aggregate(sums)).toEqual(spent);
  expect(await db.prisma.ledger.aggregate({ ...sums, where: { key: { startsWith: "total:" } } })).toEqual(
    spent,
  );
});
