import { resolve } from "node:path";
import { settingsReader } from "../settings/read-settings.ts";
import { createLogger } from "./logger.ts";
import { openDatabase } from "./open-database.ts";
import type { Store, StorePlace } from "./store.ts";

export async function openStore({ dataDir: folder, databaseUrl }: StorePlace): Promise<Store> {
  const dataDir = resolve(folder);
  const settings = settingsReader(dataDir);
  const logger = createLogger({ settings, databaseUrl });
  return { db: await openDatabase({ dataDir, url: databaseUrl }), dataDir, settings, logger };
}
