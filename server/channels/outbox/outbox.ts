import { setImmediate } from "node:timers/promises";
import { Passes } from "../../passes.ts";
import { Alarm } from "../../store/alarm.ts";
import type { Core } from "../../store/core.ts";
import type { SqlTransaction } from "../../store/database.ts";
import type { Commit } from "../../store/flow-run.ts";
import type { Store } from "../../store/store.ts";
import { attempt, TIMEOUT_MS } from "./attempt.ts";
import { Audience, type Recipient } from "./audience.ts";
import type { Channel, Destination } from "./channel.ts";
import { type Notice, noticesIn } from "./notices.ts";
import { type Address, claimNext, deliveryRow, insertDeliveries, type Placing } from "./rows.ts";
import { listenersChanged } from "./stored-listeners.ts";

const LEASE_MS = 2 * TIMEOUT_MS;
const AFTER_ERROR_MS = 5000;
const LATEST_REMINDER_MINUTES = 1e6;
const QUEUE = "outbox";

export type OpenChannel = (core: Core, outbox: Outbox) => Channel<{ type: string }>;

function rowsFor(to: Recipient, { quiet_until, ...notice }: Notice) {
  const rows = [];
  const dueAt = quiet_until === undefined ? undefined : new Date(quiet_until);
  if (to.wants.includes(notice.type))
    rows.push(deliveryRow(to.channel, to, notice, { thread: `flow run ${notice.flow_run_id}`, dueAt }));
  if (notice.type === "wait" && to.wants.includes("reminder")) {
    const dueAt = new Date(
      (quiet_until ?? notice.at) + Math.min(to.remindAfterMinutes, LATEST_REMINDER_MINUTES) * 60_000,
    );
    rows.push(deliveryRow(to.channel, to, { ...notice, type: "reminder" }, { dueAt }));
  }
  return rows;
}

/**
 * Everything that leaves the server for a person or a service. Notices are written with their commit, and
 * each destination is served by a loop of its own, so a dead one holds up nothing but itself.
 */
export class Outbox {
  readonly #core: Core;
  readonly #channels: Map<string, Channel<{ type: string }>>;
  readonly #audience: Audience;
  readonly #delivers: boolean;
  readonly #alarm: Alarm;
  readonly #closing = new AbortController();
  readonly #serving = new Passes<string>();
  readonly #written = new WeakSet<Commit[]>();

  /** A worker writes notices but `delivers` none: it lacks the servers' address and chat credentials. */
  constructor(core: Core, channels: Record<string, OpenChannel>, { delivers = true } = {}) {
    this.#delivers = delivers;
    this.#core = core;
    this.#channels = new Map(Object.entries(channels).map(([name, open]) => [name, open(core, this)]));
    this.#audience = new Audience(core, this.#channels);
    this.#alarm = new Alarm(core, () => this.#serveDue());
    core.flowRuns.hooks.push((tx, commits) => this.#write(tx, commits));
    core.flowRuns.on("committed", (commits) => this.#written.has(commits) && this.wake());
    if (!delivers) return;
    core.signals.subscribe((signal) => {
      if (signal.type === "missed" || (signal.type === "queued" && signal.queue === QUEUE)) this.wake();
    });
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
    if (this.#delivers) this.#alarm.ring();
    else this.#core.signals.publish({ type: "queued", queue: QUEUE });
  }

  async close(): Promise<void> {
    this.#closing.abort();
    await this.#alarm.close();
    await this.#serving.idle();
  }

  async #write(tx: SqlTransaction, commits: Commit[]): Promise<void> {
    const notices = noticesIn(commits);
    if (notices.length === 0) return;
    const recipients = await (this.#delivers ? this.#audience.own(tx) : this.#audience.withShared(tx));
    const rows = recipients.flatMap((to) => notices.flatMap((notice) => rowsFor(to, notice)));
    if (rows.length === 0) return;
    await insertDeliveries(tx, rows);
    this.#written.add(commits);
  }

  /** Returns the time at which more falls due. */
  async #serveDue(): Promise<Date | undefined> {
    await this.#audience.share();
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
    void this.#serving.request(JSON.stringify(address), () => this.#drain(address));
  }

  async #drain(address: Address): Promise<void> {
    const { db, logger } = this.#core;
    const { signal } = this.#closing;
    let worked = false;
    try {
      // Yielding lets requests in between SQLite's calls, which never do.
      for (await setImmediate(); !signal.aborted; await setImmediate()) {
        const row = await claimNext(db, address, LEASE_MS);
        if (!row) break;
        worked = true;
        await attempt(this.#core, this.#channels.get(row.channel), row, signal);
      }
    } catch (error) {
      logger.error({ err: error }, "The outbox failed, and will try again");
      setTimeout(() => this.wake(), AFTER_ERROR_MS).unref();
      worked = false;
    }
    // A failure has set a new time. Without work done, waking would spin on rows that wait their turn.
    if (worked) this.wake();
  }
}

/** A store with its outbox, for the settings that change where messages go. */
export type Sender = Store & { outbox: Outbox };
