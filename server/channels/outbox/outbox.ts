import { setImmediate } from "node:timers/promises";
import { Refusal } from "../../errors.ts";
import type { Core } from "../../flow-runs/core.ts";
import { settingsSchema } from "../../settings/settings.ts";
import type { SqlTransaction } from "../../store/database.ts";
import type { Commit } from "../../store/flow-run.ts";
import { Alarm } from "../alarm.ts";
import { attempt, TIMEOUT_MS } from "./attempt.ts";
import type { Channel, Destination, Listener } from "./channel.ts";
import { noticesIn } from "./notices.ts";
import { type Address, claimNext, deliveryRow, insertDeliveries, type Placing, prune } from "./rows.ts";
import { listenersChanged } from "./stored-listeners.ts";

const LEASE_MS = 2 * TIMEOUT_MS;
const PRUNE_EVERY_MS = 3600_000;
const AFTER_ERROR_MS = 5000;

export type OpenChannel = (core: Core, outbox: Outbox) => Channel<{ type: string }>;

/**
 * Everything that leaves the server for a person or a service. Notices are written with their commit, and
 * each destination is served by a loop of its own, so a dead one holds up nothing but itself.
 */
export class Outbox {
  readonly #core: Core;
  readonly #channels: Map<string, Channel<{ type: string }>>;
  readonly #listeners = new Map<string, Listener[]>();
  readonly #alarm: Alarm;
  readonly #closing = new AbortController();
  readonly #serving = new Map<string, { again: boolean; done: Promise<void> }>();
  readonly #written = new WeakSet<Commit[]>();
  #remindAfterMinutes = settingsSchema.shape.remind_after_minutes.parse(undefined);
  #prunedAt = 0;

  constructor(core: Core, channels: Record<string, OpenChannel>) {
    this.#core = core;
    this.#channels = new Map(Object.entries(channels).map(([name, open]) => [name, open(core, this)]));
    this.#alarm = new Alarm(core, () => this.#serveDue());
    core.flowRuns.hooks.push((tx, commits) => this.#write(tx, commits));
    core.flowRuns.on("committed", (commits) => this.#written.has(commits) && this.wake());
    this.wake();
  }

  /** Queues a channel's own message. It resolves once that is on disk. */
  async enqueue(channel: string, to: Destination, message: { type: string }, placing: Placing = {}) {
    await this.#core.db.prisma.delivery.create({ data: deliveryRow(channel, to, message, placing) });
    this.wake();
  }

  /** Drops all that is kept for a destination that has been removed. */
  async forget(channel: string, destination: string): Promise<void> {
    listenersChanged(this.#core.db);
    await this.#core.db.prisma.delivery.deleteMany({ where: { channel, destination } });
    await this.#core.db.prisma.deliveryReference.deleteMany({ where: { channel, destination } });
  }

  wake(): void {
    this.#alarm.ring();
  }

  async close(): Promise<void> {
    this.#closing.abort();
    await this.#alarm.close();
    await Promise.all([...this.#serving.values()].map(({ done }) => done));
  }

  async #write(tx: SqlTransaction, commits: Commit[]): Promise<void> {
    const notices = noticesIn(commits);
    if (notices.length === 0) return;
    await this.#readListeners(tx);
    const rows = [...this.#listeners].flatMap(([channel, listeners]) =>
      listeners.flatMap((to) =>
        notices.flatMap((notice) => {
          const own = [];
          if (to.wants.includes(notice.type))
            own.push(deliveryRow(channel, to, notice, { thread: `flow run ${notice.flow_run_id}` }));
          if (notice.type === "wait" && to.wants.includes("reminder")) {
            const dueAt = new Date(notice.at + Math.min(this.#remindAfterMinutes, 1e6) * 60_000);
            own.push(deliveryRow(channel, to, { ...notice, type: "reminder" }, { dueAt }));
          }
          return own;
        }),
      ),
    );
    if (rows.length === 0) return;
    await insertDeliveries(tx, rows);
    this.#written.add(commits);
  }

  /** A slip in `config.yaml` must not fail a commit, so what was last read holds. */
  async #readListeners(tx: SqlTransaction): Promise<void> {
    for (const [name, channel] of this.#channels) {
      try {
        const listeners = await channel.listeners(tx);
        this.#listeners.set(name, listeners);
        if (listeners.length > 0) this.#remindAfterMinutes = this.#core.settings().remind_after_minutes;
      } catch (error) {
        if (!(error instanceof Refusal)) throw error;
      }
    }
  }

  /** Gives the time at which more falls due. */
  async #serveDue(): Promise<Date | undefined> {
    const { delivery } = this.#core.db.prisma;
    const now = new Date();
    const by = ["channel", "destination"] satisfies (keyof Address)[];
    const due = await delivery.groupBy({ by, where: { status: "pending", dueAt: { lte: now } } });
    for (const address of due) this.#serve(address);
    const next = await delivery.findFirst({
      where: { status: "pending", dueAt: { gt: now } },
      orderBy: { dueAt: "asc" },
      select: { dueAt: true },
    });
    return next?.dueAt;
  }

  #serve(address: Address): void {
    const key = JSON.stringify(address);
    const serving = this.#serving.get(key);
    if (serving) serving.again = true;
    else this.#serving.set(key, { again: false, done: this.#drain(key, address) });
  }

  async #drain(key: string, address: Address): Promise<void> {
    const { db, logger } = this.#core;
    const { signal } = this.#closing;
    let worked = false;
    try {
      // Yielding lets requests in between SQLite's calls, which never do.
      for (await setImmediate(); !signal.aborted; await setImmediate()) {
        const serving = this.#serving.get(key);
        if (serving) serving.again = false;
        const row = await claimNext(db, address, LEASE_MS);
        if (!row && !serving?.again) break;
        if (!row) continue;
        worked = true;
        await attempt(this.#core, this.#channels.get(row.channel), row, signal);
        await this.#pruneSometimes();
      }
    } catch (error) {
      logger.error({ err: error }, "The outbox failed, and will try again");
      setTimeout(() => this.wake(), AFTER_ERROR_MS).unref();
      worked = false;
    }
    this.#serving.delete(key);
    // A failure has set a new time. Without work done, waking would spin on rows that wait their turn.
    if (worked) this.wake();
  }

  async #pruneSometimes(): Promise<void> {
    if (Date.now() - this.#prunedAt < PRUNE_EVERY_MS) return;
    this.#prunedAt = Date.now();
    await prune(this.#core.db);
  }
}
