import { toMember } from "../../auth/members.ts";
import { hasRole, type Member } from "../../auth/roles.ts";
import type { Core } from "../../store/core.ts";
import { visibleTo } from "../../store/visibility.ts";
import type { Channel, Delivery } from "../outbox/channel.ts";
import { failureOfReply } from "../outbox/failure.ts";
import type { Outbox } from "../outbox/outbox.ts";
import { storedListeners } from "../outbox/stored-listeners.ts";
import { countAlert, isFlooded, leaveToSummary } from "./burst.ts";
import { deviceDestination, removeDevices } from "./devices.ts";
import {
  type Notification,
  settledNotification,
  summaryNotification,
  testNotification,
  waitNotification,
} from "./notifications.ts";

type Own = { type: "summary" } | { type: "test" };
type Row = { id: number; name: string; member: string | null };

// A removed member's device is listed too, so that its next message drops it.
const listenersSql = `
  SELECT device."id", device."name", "User"."name" AS "member"
  FROM "PushDevice" AS device LEFT JOIN "User" ON "User"."id" = device."userId"`;

const countWaiting = ({ db }: Core, { id }: Member) =>
  db.prisma.flowRun.count({ where: { lane: "needs_you", ...visibleTo(id) } });

/** Undefined for what has gone stale, or is about a wait that this device was never told of. */
async function compose(
  core: Core,
  { message, reference }: Delivery<Own>,
  member: Member,
): Promise<Notification | undefined> {
  switch (message.type) {
    case "test":
      return testNotification;
    case "summary": {
      const waiting = await countWaiting(core, member);
      return waiting > 0 ? summaryNotification(waiting) : undefined;
    }
    case "ended":
      return undefined;
    case "settled":
      return reference === undefined ? undefined : settledNotification(message);
    default: {
      if (message.type === "proposal" && reference === undefined) return undefined;
      // Sharing a session announces its card again.
      if (message.type === "wait" && reference !== undefined) return undefined;
      const [head] = await core.flowRuns.heads({ where: { id: message.flow_run_id } });
      const wait = head?.state.wait;
      return wait?.id === message.wait_id
        ? waitNotification(message, wait, hasRole(member.role, "member"))
        : undefined;
    }
  }
}

export function pushChannel(core: Core, outbox: Outbox): Channel<Own> {
  const { prisma } = core.db;
  return {
    listeners: storedListeners<Row>(core.db, listenersSql, (row) => ({
      ...deviceDestination(row, row.member ?? "A removed member"),
      wants: ["wait", "proposal", "settled", "reminder"],
    })),

    readerOf: async ({ id }) => (await prisma.pushDevice.findUnique({ where: { id: Number(id) } }))?.userId,

    async send(delivery) {
      const { message, destination, signal } = delivery;
      const id = Number(destination.id);
      const drop = () => removeDevices({ ...core, outbox }, [{ id }]).then(() => "skipped" as const);
      const device = await prisma.pushDevice.findUnique({ where: { id } });
      if (!device) return drop();
      const signIn = await prisma.session.findUnique({
        where: { id: device.sessionId },
        include: { user: true },
      });
      if (!signIn || signIn.expiresAt < new Date()) return drop();

      const member = toMember(signIn.user);
      const notification = await compose(core, delivery, member);
      if (!notification) return "skipped";
      const announces = message.type === "wait" || message.type === "reminder";
      if (announces && isFlooded(device)) {
        await leaveToSummary(core, outbox, device, destination);
        return "skipped";
      }

      const { sendPush } = await import("./send-push.ts");
      const reply = await sendPush(
        core,
        device,
        { ...notification, waiting: await countWaiting(core, member) },
        signal,
      );
      if (reply.status === 404 || reply.status === 410) return drop();
      if (!reply.ok) throw failureOfReply(reply);
      if (announces) {
        await delivery.remember(notification.tag);
        await countAlert(core, device);
      }
      return "sent";
    },
  };
}
