import type { Logger } from "pino";
import type { Settings } from "../settings/settings.ts";
import type { Database } from "./database.ts";

/** One data folder, opened: what the layers below the use cases need. */
export type Store = {
  db: Database;
  dataDir: string;
  /** Read on demand, so that an edit of `config.yaml` needs no restart. */
  settings(): Settings;
  logger: Logger;
};

export type StorePlace = { dataDir: string; databaseUrl?: string };
