import { setTimeout as delay } from "node:timers/promises";
import { Alarm } from "../../store/alarm.ts";
import type { Core } from "../../store/core.ts";
import type { ChatMessage } from "../../store/generated/sqlite/client.ts";
import type { Outbox } from "../outbox/outbox.ts";
import { deliveryRow } from "../outbox/rows.ts";
import { repliesOf } from "./chat-channel.ts";
import { linkedMember } from "./links.ts";
import { type Callback, type Incoming, notTheService, type ServiceName } from "./service.ts";
import { chatSettings, isService, services } from "./services.ts";
import type { Outcome } from "./turn.ts";

const LEASE_MS = 20_000;
/** Slack repeats a callback that takes 3 s. */
const ACKNOWLEDGE_MS = 1500;

/**
 * What people say in chat. A message is on disk before its callback is answered, and each person's messages
 * are handled in order, by whichever server claims them. One person's slow message holds up nobody else.
 */
export class ChatInbox {
  readonly #core: Core;
  readonly #outbox: Outbox;
  readonly #alarm: Alarm;
  readonly #closing = new AbortController();
  readonly #working = new Map<number, Promise<void>>();

  /** A worker does not answer: its `config.yaml` need not know the group. */
  constructor(core: Core, outbox: Outbox, { answers }: { answers: boolean }) {
    this.#core = core;
    this.#outbox = outbox;
    this.#alarm = new Alarm(core, () => this.#claimDue());
    if (answers) this.#alarm.ring();
  }

  /** Returns the body of the reply to the callback, if it needs one. */
  async receive(service: string, callback: Callback): Promise<object | undefined> {
    if (!isService(service)) throw notTheService();
    const group = services[service].open(chatSettings(this.#core));
    if (!group) throw notTheService();
    const { incoming, reply } = group.receive(callback);
    const id = incoming && (await this.#keep(service, incoming));
    if (id !== undefined) {
      await this.#claimDue().finally(() => this.#alarm.ring());
      // A command is answered well within this time, so whatever its sender says next comes after the answer.
      await Promise.race([this.#working.get(id), delay(ACKNOWLEDGE_MS, undefined, { ref: false })]);
    }
    return reply;
  }

  async close(): Promise<void> {
    this.#closing.abort();
    await this.#alarm.close();
    await Promise.all(this.#working.values());
  }

  /** Returns the id of a message that is to be handled, which a redelivery is not. Of what strangers write, only the key is kept. */
  async #keep(service: ServiceName, incoming: Incoming): Promise<number | undefined> {
    const { prisma } = this.#core.db;
    const { key, user } = incoming;
    const now = new Date();
    const wanted = "tap" in incoming || (await linkedMember(this.#core, service, user.id)) !== null;
    const work = wanted ? { body: JSON.stringify(incoming), dueAt: now } : {};
    const row = await prisma.chatMessage
      .create({ data: { service, key, userId: user.id, receivedAt: now, ...work } })
      .catch((error) => {
        const isKnown = error.code === "P2002";
        if (!isKnown) throw error;
      });
    if (!row) return undefined;
    const seen = { name: user.name?.replaceAll("\0", "").slice(0, 100), seenAt: now };
    const who = { service, userId: user.id };
    await prisma.chatUser.upsert({
      where: { service_userId: who },
      create: { ...who, ...seen },
      update: seen,
    });
    return wanted ? row.id : undefined;
  }

  /** Starts on the oldest message of each person, unless a server is at it. Returns when to look again. */
  async #claimDue(): Promise<Date | undefined> {
    const { chatMessage } = this.#core.db.prisma;
    const oldest = await chatMessage.groupBy({
      by: ["service", "userId"],
      where: { dueAt: { gte: new Date(0) } },
      _min: { id: true },
    });
    const rows = await chatMessage.findMany({
      where: { id: { in: oldest.flatMap(({ _min }) => _min.id ?? []) } },
    });
    let next: Date | undefined;
    for (const { id, attempts, dueAt, ...row } of rows) {
      if (!dueAt || this.#closing.signal.aborted) continue;
      const now = new Date();
      const leaseEnd = dueAt > now ? dueAt : new Date(now.getTime() + LEASE_MS);
      if (!next || leaseEnd < next) next = leaseEnd;
      if (dueAt > now) continue;
      const claim = { attempts: attempts + 1, dueAt: leaseEnd };
      const { count } = await chatMessage.updateMany({
        where: { id, attempts, dueAt: { lte: now } },
        data: claim,
      });
      if (count === 0) continue;
      const work = this.#handle({ id, ...row, ...claim })
        .catch((error) => this.#core.logger.error({ err: error }, "A chat message will be handled again"))
        .finally(() => {
          this.#working.delete(id);
          this.#alarm.ring();
        });
      this.#working.set(id, work);
    }
    return next;
  }

  async #handle({ id, attempts, receivedAt, ...row }: ChatMessage): Promise<void> {
    const core = this.#core;
    const { signal } = this.#closing;
    const service = row.service as ServiceName;
    const incoming: Incoming = JSON.parse(row.body ?? "");
    const ours = { id, attempts, dueAt: { not: null } };
    const dueIn = async (ms: number) => {
      await core.db.prisma.chatMessage.updateMany({
        where: ours,
        data: { dueAt: new Date(Date.now() + ms) },
      });
    };
    let outcome: Outcome;
    try {
      const { respond } = await import("./respond.ts");
      const holdFor = (ms: number) => dueIn(ms + LEASE_MS);
      outcome = await respond({ core, service, messageId: id, receivedAt, incoming, signal, holdFor });
    } catch (error) {
      if (signal.aborted) return dueIn(0);
      if (attempts < 3) throw error;
      core.logger.error({ err: error }, "A chat message could not be handled");
      outcome = { replies: [{ text: "That failed in the server; its log has the cause." }] };
    }

    const { replies, ends, asks } = outcome;
    await core.db.prisma.$transaction(async (tx) => {
      const { count } = await tx.chatMessage.updateMany({ where: ours, data: { dueAt: null, body: null } });
      if (count === 0) return;
      if (ends) await tx.chatConfirmation.deleteMany({ where: { id: ends } });
      if (asks) {
        const newest = await tx.chatMessage.aggregate({ _max: { id: true } });
        const data = { ...asks, askedAt: new Date(), afterMessage: newest._max.id ?? id };
        await tx.chatConfirmation.upsert({ where: { service }, create: data, update: data });
      }
      for (const post of replies) {
        const reply = { type: "reply", at: Date.now(), post: { ...post, thread: incoming.thread } };
        await tx.delivery.create({
          data: deliveryRow("chat", repliesOf(service), reply, { thread: "replies" }),
        });
      }
    });
    if (replies.length > 0) this.#outbox.wake();
  }
}
