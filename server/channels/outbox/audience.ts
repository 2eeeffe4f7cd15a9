import { settingsSchema } from "../../settings/settings.ts";
import type { SqlTransaction } from "../../store/database.ts";
import { lastGoodSettings } from "../../store/last-good-settings.ts";
import type { Store } from "../../store/store.ts";
import type { Channel, Listener } from "./channel.ts";
import { storedListeners } from "./stored-listeners.ts";

export type Recipient = Listener & { channel: string; remindAfterMinutes: number };

const KEY = "outbox-audience";
const SHARE_EVERY_MS = 1000;
const defaultSettings = settingsSchema.parse({});

/** Who receives notices. Part of that comes from a server's `config.yaml`, which workers do not have. */
export class Audience {
  readonly #store: Store;
  readonly #channels: Map<string, Pick<Channel, "listeners">>;
  readonly #readShared: (tx: SqlTransaction) => Promise<Recipient[][]>;
  #shared = { at: 0, value: "" };

  constructor(store: Store, channels: Map<string, Pick<Channel, "listeners">>) {
    this.#store = store;
    this.#channels = channels;
    const sql = `SELECT "value" FROM "ServerValue" WHERE "key" = '${KEY}'`;
    this.#readShared = storedListeners(store.db, sql, ({ value }: { value: string }): Recipient[] =>
      JSON.parse(value),
    );
  }

  async own(tx: SqlTransaction): Promise<Recipient[]> {
    const { remind_after_minutes: remindAfterMinutes } = lastGoodSettings(this.#store) ?? defaultSettings;
    const recipients: Recipient[] = [];
    for (const [channel, opened] of this.#channels) {
      for (const each of await opened.listeners(tx))
        recipients.push({ ...each, channel, remindAfterMinutes });
    }
    return recipients;
  }

  /** For a worker: what the servers have shared, and what it sees itself that they have not shared yet. */
  async withShared(tx: SqlTransaction): Promise<Recipient[]> {
    const all = [...(await this.own(tx)), ...(await this.#readShared(tx)).flat()];
    return [...new Map(all.map((each) => [`${each.channel} ${each.id}`, each])).values()];
  }

  async share(): Promise<void> {
    const { db } = this.#store;
    if (db.dialect === "sqlite" || Date.now() - this.#shared.at < SHARE_EVERY_MS) return;
    const value = JSON.stringify(await db.transaction((tx) => this.own(tx)));
    if (value !== this.#shared.value) {
      await db.prisma.serverValue.upsert({
        where: { key: KEY },
        create: { key: KEY, value },
        update: { value },
      });
    }
    this.#shared = { at: Date.now(), value };
  }
}
