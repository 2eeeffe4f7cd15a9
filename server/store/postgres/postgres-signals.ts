import { randomUUID } from "node:crypto";
import { setTimeout } from "node:timers/promises";
import { localSignals, type Signal, type Signals } from "../signals.ts";
import type { PgBoss } from "./open-boss.ts";

const CHANNEL = "needs_you";
// PostgreSQL takes 8,000 bytes in one notification. Past these, it is cheaper to read everything again.
const PAYLOAD_BYTES = 7900;
const MAX_IDS = 500;
const MAX_ACTS = 20;
const MAX_PENDING = 1000;
const GATHER_MS = 25;
const RETRY_MS = 500;

type Changed = Signal & { type: "flow_runs" };

/** Signals that every process on the database hears. They are gathered and sent outside any commit. */
export class PostgresSignals implements Signals {
  readonly #db: ReturnType<PgBoss["getDb"]>;
  readonly #local = localSignals();
  readonly #sender = randomUUID();
  /** As JSON, so that equal ones are sent once. */
  readonly #pending = new Set<string>();
  #changed: (Omit<Changed, "ids"> & { ids: Set<number> }) | undefined;
  #sending: Promise<void> | undefined;
  #hurry = () => {};
  #listening: { close(): Promise<void> } | undefined;
  readonly subscribe = this.#local.subscribe;

  constructor(boss: PgBoss) {
    this.#db = boss.getDb();
  }

  /** pg-boss's listener notices a dead connection, and makes a new one. */
  async listen(): Promise<void> {
    const onNotification = (payload: string) => {
      if (!payload.startsWith(this.#sender))
        this.#local.publish(JSON.parse(payload.slice(this.#sender.length)));
    };
    this.#listening = await this.#db.listen?.(CHANNEL, onNotification, () =>
      this.#local.publish({ type: "missed" }),
    );
  }

  publish(signal: Signal): void {
    this.#local.publish(signal);
    if (signal.type === "flow_runs") {
      this.#changed ??= { type: "flow_runs", ids: new Set(), waits: false, acted: [] };
      const { ids, acted } = this.#changed;
      for (const id of signal.ids) if (ids.size <= MAX_IDS) ids.add(id);
      acted.push(...signal.acted.slice(0, MAX_ACTS - acted.length));
      this.#changed.waits ||= signal.waits;
    } else {
      this.#pending.add(JSON.stringify(this.#pending.size < MAX_PENDING ? signal : { type: "missed" }));
      if (signal.type !== "log") this.#hurry();
    }
    this.#sending ??= this.#keepSending();
  }

  async close(): Promise<void> {
    const listening = this.#listening;
    this.#listening = undefined;
    await Promise.all([listening?.close(), this.#sending]);
  }

  async #keepSending(): Promise<void> {
    do {
      const hurried = new Promise<void>((resolve) => {
        this.#hurry = resolve;
      });
      try {
        await this.#db.executeSql("SELECT pg_notify($1, payload) FROM unnest($2::text[]) AS payload", [
          CHANNEL,
          this.#takePayloads(),
        ]);
        await Promise.race([setTimeout(GATHER_MS), hurried]);
      } catch {
        if (!this.#listening) break;
        this.#pending.add(JSON.stringify({ type: "missed" }));
        await setTimeout(RETRY_MS);
      }
    } while (this.#changed || this.#pending.size > 0);
    this.#sending = undefined;
  }

  #takePayloads(): string[] {
    const texts = [...this.#pending];
    const changed = this.#changed;
    if (changed) {
      const whole = changed.ids.size <= MAX_IDS;
      texts.push(JSON.stringify(whole ? { ...changed, ids: [...changed.ids] } : { type: "missed" }));
    }
    this.#pending.clear();
    this.#changed = undefined;
    return texts.map(
      (text) =>
        this.#sender + (Buffer.byteLength(text) <= PAYLOAD_BYTES ? text : JSON.stringify({ type: "missed" })),
    );
  }
}
