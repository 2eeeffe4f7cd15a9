import { z } from "zod";
import { DeliveryFailure, failureOfReply, post } from "../outbox/failure.ts";
import {
  type Button,
  type ChatSettings,
  endpoint,
  type Incoming,
  jsonRequest,
  type Post,
  readPayload,
  requireSecret,
  type Service,
  withLink,
} from "./service.ts";

type Config = NonNullable<ChatSettings["telegram"]>;

const id = z.number().transform(String);
const user = z.object({ id, is_bot: z.boolean(), first_name: z.string(), last_name: z.string().optional() });
const placed = z.object({
  message_id: id,
  chat: z.object({ id }),
  message_thread_id: id.optional(),
  is_topic_message: z.boolean().optional(),
});

const updateSchema = z.object({
  message: placed
    .extend({
      from: user,
      date: z.number(),
      text: z.string().default(""),
      forward_origin: z.unknown().optional(),
      reply_to_message: z.object({ from: z.object({ id }).optional() }).optional(),
    })
    .optional(),
  callback_query: z.object({ id: z.string(), from: user, data: z.string(), message: placed }).optional(),
});

const resultSchema = z.object({
  ok: z.boolean(),
  result: z
    .union([
      z.object({ message_id: id.optional(), username: z.string().optional() }),
      z.boolean().transform(() => undefined),
    ])
    .optional(),
  description: z.string().default(""),
  parameters: z.object({ retry_after: z.number().optional(), migrate_to_chat_id: id.optional() }).optional(),
});

/** Common set-up mistakes, keyed by Telegram's error text. A bare "400 Bad Request" would not say which. */
const mistakes: [RegExp, string][] = [
  [/^Unauthorized$/, "It does not know this bot token."],
  [/chat not found/i, "It knows no such group. Check the chat id, and add the bot to the group."],
  [/bot was kicked|bot is not a member|rights to send/i, "The bot may not write in the group."],
  [/bad webhook/i, "It needs a public HTTPS address on port 443, 80, 88 or 8443. Set public_url to one."],
];

function origin(from: z.infer<typeof user>, message: z.infer<typeof placed>) {
  return {
    user: { id: from.id, name: [from.first_name, from.last_name].join(" ").trim() },
    thread: message.is_topic_message ? message.message_thread_id : undefined,
  };
}

function incomingOf(message: z.infer<typeof updateSchema>["message"], config: Config): Incoming | undefined {
  if (message?.chat.id !== config.chat_id || message.from.is_bot) return undefined;
  return {
    ...origin(message.from, message),
    key: `${message.chat.id} ${message.message_id}`,
    sentAt: message.date,
    // Forwarded words are someone else's. A command from the menu comes as `/list@the_bot`.
    text: message.forward_origin ? "" : message.text.replace(/^(\/\w+)@\w+/, "$1"),
    bot: /^\/\w+@(\w+)/.exec(message.text)?.[1],
    addressed: message.reply_to_message?.from?.id === config.bot_token.split(":")[0],
  };
}

/** Short labels share a row; a long one would be cut there. */
function keyboard(buttons: Button[]) {
  const rows: { text: string; callback_data: string }[][] = [];
  for (const { label: text, value: callback_data } of buttons) {
    const key = { text, callback_data };
    const row = rows.at(-1);
    if (row && row.length < 3 && [...row, key].every(({ text }) => text.length <= 10)) row.push(key);
    else rows.push([key]);
  }
  return rows;
}

/** With no `parse_mode` there is no markup, but `@name` would still ping: a word joiner after the @ stops that. */
function content(message: Post) {
  return {
    text: withLink({ ...message, text: message.text.replace(/(?<!\w)@(?=\w)/g, "@\u2060") }),
    link_preview_options: { is_disabled: true },
    reply_markup: { inline_keyboard: keyboard(message.buttons ?? []) },
  };
}

async function call(config: Config, method: string, fields: object, signal: AbortSignal) {
  const url = endpoint(config.api_url ?? "https://api.telegram.org", `bot${config.bot_token}/${method}`);
  const reply = await post(url, jsonRequest(fields, signal));
  const result = resultSchema.safeParse(await reply.json().catch(() => null)).data;
  if (result?.ok || result?.description.includes("message is not modified")) return result.result;
  const { retry_after, migrate_to_chat_id } = result?.parameters ?? {};
  if (retry_after)
    throw new DeliveryFailure("Its rate limit was reached.", { retryAfterMs: retry_after * 1000 });
  if (migrate_to_chat_id)
    throw new DeliveryFailure(`The group has a new id. Set ${migrate_to_chat_id} as the chat id.`, {
      final: true,
    });
  const mistake = mistakes.find(([words]) => words.test(result?.description ?? ""));
  throw mistake ? new DeliveryFailure(mistake[1], { final: true }) : failureOfReply(reply);
}

export const telegram: Service = {
  label: "Telegram",
  // Of 4,096, which leaves room for the word joiners.
  maxLength: 2700,
  groupKey: "chat_id",
  secretKeys: ["bot_token", "secret"],
  secretIn: "header",
  open: ({ telegram: config }) =>
    config && {
      // A private chat has the id of its user. Those of groups and channels are negative.
      onlyUser: /^\d+$/.test(config.chat_id) ? config.chat_id : undefined,

      receive({ body, headers }) {
        requireSecret(headers.get("x-telegram-bot-api-secret-token"), config.secret);
        const { message, callback_query: tap } = readPayload(updateSchema, body) ?? {};
        if (!tap) return { incoming: incomingOf(message, config) };
        // The button spins until its tap is answered, which the reply to the callback can do.
        const reply = { method: "answerCallbackQuery", callback_query_id: tap.id };
        if (tap.message.chat.id !== config.chat_id) return { reply };
        return { incoming: { ...origin(tap.from, tap.message), key: tap.id, tap: tap.data }, reply };
      },

      identify: async (signal) => (await call(config, "getMe", {}, signal))?.username,

      async post(message, signal) {
        const message_thread_id = message.thread === undefined ? undefined : Number(message.thread);
        const fields = { chat_id: config.chat_id, message_thread_id, ...content(message) };
        return (await call(config, "sendMessage", fields, signal))?.message_id;
      },

      async edit(messageId, message, signal) {
        const fields = { chat_id: config.chat_id, message_id: Number(messageId), ...content(message) };
        await call(config, "editMessageText", fields, signal);
      },

      async register(url, signal) {
        const fields = { url, secret_token: config.secret, allowed_updates: ["message", "callback_query"] };
        await call(config, "setWebhook", fields, signal);
      },
    },
};
