import { Refusal } from "../../errors.ts";
import { settingsSchema } from "../../settings/settings.ts";
import type { SqlTransaction } from "../../store/database.ts";
import type { Store } from "../../store/store.ts";
import type { Channel, Listener } from "./channel.ts";
import { storedListeners } from "./stored-listeners.ts";

export type Hearer = Listener & { channel: string; remindAfterMinutes: number };

const KEY = "outbox-audience";
const SHARE_EVERY_MS = 1000;

/** Who hears of notices. Part of that comes from a server's `config.yaml`, which workers do not have. */
export class Audience {
  readonly #store: Store;
  readonly #channels: Map<string, Pick<Channel, "listeners">>;
  readonly #known = new Map<string, Listener[]>();
  readonly #readShared: (tx: SqlTransaction) => Promise<Hearer[][]>;
  #remindAfterMinutes = settingsSchema.shape.remind_after_minutes.parse(undefined);
  #shared = { at: 0, value: "" };

  constructor(store: Store, channels: Map<string, Pick<Channel, "listeners">>) {
    this.#store = store;
    this.#channels = channels;
    const sql = `SELECT "value" FROM "ServerValue" WHERE "key" = '${KEY}'`;
    this.#readShared = storedListeners(store.db, sql, ({ value }: { value: string }): Hearer[] =>
      JSON.parse(value),
    );
  }

  /** A slip in `config.yaml` must not fail a commit, so what was last read holds. */
  async own(tx: SqlTransaction): Promise<Hearer[]> {
    for (const [name, channel] of this.#channels) {
      try {
        const listeners = await channel.listeners(tx);
        this.#known.set(name, listeners);
        if (listeners.length > 0) this.#remindAfterMinutes = this.#store.settings().remind_after_minutes;
      } catch (error) {
        if (!(error instanceof Refusal)) throw error;
      }
    }
    const remindAfterMinutes = this.#remindAfterMinutes;
    return [...this.#known].flatMap(([channel, all]) =>
      all.map((each) => ({ ...each, channel, remindAfterMinutes })),
    );
  }

  /** For a worker: what the servers have shared, and what it sees itself that they have not shared yet. */
  async withShared(tx: SqlTransaction): Promise<Hearer[]> {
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
