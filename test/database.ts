import { randomUUID } from "node:crypto";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { inject, onTestFinished } from "vitest";
import { openDatabase } from "../server/store/open-database.ts";
import { createDatabase, dropDatabase } from "./postgres.ts";

/** An empty data folder, and in the `postgres` project a new database. Both go when the test ends. */
export async function freshDatabase({ migrated = true } = {}): Promise<{ dataDir: string; url?: string }> {
  const dataDir = mkdtempSync(join(tmpdir(), "needs-you-data-"));
  onTestFinished(() => rmSync(dataDir, { recursive: true, force: true, maxRetries: 3 }));
  const template = inject("postgresTemplate");
  if (!template) return { dataDir };

  const name = `${template}_${randomUUID().slice(0, 8)}`;
  const url = await createDatabase(name, migrated ? template : "template0");
  onTestFinished(() => dropDatabase(name));
  return { dataDir, url };
}

/** Opens a database, by default a fresh one, until the test ends. */
export async function openTestDatabase(place?: { dataDir: string; url?: string }) {
  const database = await openDatabase(place ?? (await freshDatabase()));
  onTestFinished(() => database.close());
  return database;
}
