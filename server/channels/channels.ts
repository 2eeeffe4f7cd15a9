import { chatChannel } from "./chat/chat-channel.ts";
import type { OpenChannel } from "./outbox/outbox.ts";
import { pushChannel } from "./push/push-channel.ts";
import { webhookChannel } from "./webhooks/webhook-channel.ts";

/** Everything that the outbox delivers to, by the name that its rows carry. */
export const channels: Record<string, OpenChannel> = {
  chat: chatChannel,
  push: pushChannel,
  webhook: webhookChannel,
};
