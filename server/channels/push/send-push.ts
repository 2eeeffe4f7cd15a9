import { hash } from "node:crypto";
import { generateRequestDetails } from "web-push";
import { publicUrl } from "../../auth/address.ts";
import type { PushDevice } from "../../store/generated/sqlite/client.ts";
import type { Store } from "../../store/store.ts";
import { post } from "../outbox/failure.ts";
import { mustShowEachMessage } from "./endpoints.ts";
import type { Notification } from "./notifications.ts";
import { vapidKeys } from "./vapid-keys.ts";

const KEPT_SECONDS = 24 * 3600;

/** Push services want a contact for the sender, and Apple's refuses one on localhost. */
function subjectOf(store: Store): string {
  const url = publicUrl(store);
  return url.startsWith("https://") && !url.includes("localhost")
    ? url
    : "https://www.npmjs.com/package/needs-you";
}

/** Encrypts a notification for one device, and hands it to that device's push service. */
export async function sendPush(
  store: Store,
  { endpoint, p256dh, auth }: PushDevice,
  notification: Notification & { waiting: number },
  signal: AbortSignal,
): Promise<Response> {
  const payload = JSON.stringify({ ...notification, must_show: mustShowEachMessage(endpoint) });
  const { headers, body } = generateRequestDetails({ endpoint, keys: { p256dh, auth } }, payload, {
    vapidDetails: { subject: subjectOf(store), ...(await vapidKeys(store)) },
    TTL: KEPT_SECONDS,
    urgency: notification.kind === "settled" ? "normal" : "high",
    // A device that was off gets only the newest message about each wait.
    topic: hash("sha256", auth + notification.tag, "base64url").slice(0, 32),
  });
  const reply = await post(endpoint, { signal, headers, body: new Uint8Array(body) });
  await reply.body?.cancel();
  return reply;
}
