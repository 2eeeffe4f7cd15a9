import { Webhook } from "standardwebhooks";
import { flowRunUrl } from "../../auth/address.ts";
import type { Core } from "../../store/core.ts";
import type { Channel, Destination } from "../outbox/channel.ts";
import { DeliveryFailure, failureOfReply, post } from "../outbox/failure.ts";
import type { Notice } from "../outbox/notices.ts";
import { listenersChanged, storedListeners } from "../outbox/stored-listeners.ts";
import { eventTypes } from "./event-types.ts";

type Test = { type: "test"; at: number };
type Row = { id: number; name: string; events: string };

const PAUSED = "The webhook is paused. This is sent once it is resumed.";
const GONE = "It answered 410 Gone, so the webhook has been paused.";

/** The errors of the messages that a pause has kept back. */
export const pauseErrors = [PAUSED, GONE];

const noticeTypes = Object.keys(eventTypes) as (keyof typeof eventTypes)[];

export function webhookDestination({ id, name }: Omit<Row, "events">): Destination {
  return { id: String(id), label: name };
}

function eventOf(core: Core, message: Notice | Test) {
  const { type, at, ...fields } = message;
  const link = "flow_run_id" in fields && { url: flowRunUrl(core, fields.flow_run_id) };
  return {
    type: type === "test" || type === "reminder" || type === "reworded" ? type : eventTypes[type],
    timestamp: new Date(at).toISOString(),
    data: { ...fields, ...link },
  };
}

/** Sends events to outgoing webhooks, as the Standard Webhooks specification has it. */
export function webhookChannel(core: Core): Channel<Test> {
  const { db } = core;
  return {
    listeners: storedListeners<Row>(
      db,
      `SELECT "id", "name", "events" FROM "OutgoingWebhook" WHERE NOT "paused"`,
      (row) => {
        const events: string[] = JSON.parse(row.events);
        return {
          ...webhookDestination(row),
          wants: noticeTypes.filter((type) => events.includes(eventTypes[type])),
        };
      },
    ),

    async send({ id, destination, message, signal }) {
      const where = { id: Number(destination.id) };
      const webhook = await db.prisma.outgoingWebhook.findUnique({ where });
      if (!webhook) return "skipped";
      if (webhook.paused && message.type !== "test") throw new DeliveryFailure(PAUSED, { final: true });
      const body = JSON.stringify(eventOf(core, message));
      const messageId = `msg_${message.at}_${id}`;
      const now = new Date();
      const { secret, oldSecret, oldSecretUntil } = webhook;
      const secrets = oldSecret && oldSecretUntil && oldSecretUntil > now ? [secret, oldSecret] : [secret];
      const headers = {
        "content-type": "application/json",
        "user-agent": "needs-you",
        "webhook-id": messageId,
        "webhook-timestamp": String(Math.floor(now.getTime() / 1000)),
        "webhook-signature": secrets.map((each) => new Webhook(each).sign(messageId, now, body)).join(" "),
      };
      const reply = await post(webhook.url, { signal, headers, body });
      await reply.body?.cancel();
      if (reply.ok) return "sent";
      if (reply.status !== 410) throw failureOfReply(reply, false);
      await db.prisma.outgoingWebhook.updateMany({ where, data: { paused: true } });
      listenersChanged(db);
      throw new DeliveryFailure(GONE, { final: true });
    },
  };
}
