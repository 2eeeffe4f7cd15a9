import { randomUUID } from "node:crypto";
import { z } from "zod";
import { DeliveryFailure, failureOfReply, post } from "../outbox/failure.ts";
import { endpoint, jsonRequest, readPayload, requireSecret, type Service, withLink } from "./service.ts";

const id = z.union([z.string(), z.number()]).transform(String);

const messageSchema = z.object({
  id: id.optional(),
  source_guid: z.string().optional(),
  group_id: id,
  user_id: id.optional(),
  sender_id: id.optional(),
  sender_type: z.literal("user").optional(),
  system: z.literal(false).optional(),
  name: z.string().optional(),
  text: z.string().nullish(),
  created_at: z.number().optional(),
});

/** GroupMe signs nothing, so the secret is in the callback's path. Its text has no markup and pings nobody. */
export const groupme: Service = {
  label: "GroupMe",
  maxLength: 1000,
  groupKey: "group_id",
  secretKeys: ["bot_id", "secret"],
  secretIn: "path",
  open: ({ groupme: config }) =>
    config && {
      receive({ body, secret }) {
        requireSecret(secret, config.secret);
        const message = readPayload(messageSchema, body);
        const userId = message?.user_id ?? message?.sender_id;
        if (message?.group_id !== config.group_id || !userId) return {};
        const key = message.id ?? message.source_guid ?? randomUUID();
        const user = { id: userId, name: message.name };
        return { incoming: { key, user, sentAt: message.created_at, text: message.text ?? "" } };
      },

      async post(message, signal) {
        const url = endpoint(config.api_url ?? "https://api.groupme.com/v3", "bots/post");
        const reply = await post(
          url,
          jsonRequest({ bot_id: config.bot_id, text: withLink(message) }, signal),
        );
        await reply.body?.cancel();
        if (reply.status === 420)
          throw new DeliveryFailure("Its rate limit was reached.", { retryAfterMs: 10_000 });
        if (!reply.ok) throw failureOfReply(reply);
        return undefined;
      },
    },
};
