import { resolve } from "node:path";
import { pino } from "pino";
import { settingsReader } from "../settings/read-settings.ts";
import { openDatabase } from "./open-database.ts";
import type { Store } from "./store.ts";

export type StorePlace = { dataDir: string; databaseUrl?: string };

export async function openStore({ dataDir: folder, databaseUrl }: StorePlace): Promise<Store> {
  const dataDir = resolve(folder);
  const db = await openDatabase({ dataDir, url: databaseUrl });
  // Standard output belongs to the commands, some of which print nothing but a token.
  const logger = pino({ level: process.env.NEEDS_YOU_LOG_LEVEL ?? "info" }, process.stderr);
  return { db, dataDir, settings: settingsReader(dataDir), logger };
}
