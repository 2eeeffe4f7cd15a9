import type { Logger } from "pino";
import type { DataFolder } from "../settings/settings.ts";
import type { Database } from "./database.ts";

/** One data folder, opened: what the layers below the use cases need. */
export type Store = DataFolder & { db: Database; logger: Logger };

export type StorePlace = { dataDir: string; databaseUrl?: string };
