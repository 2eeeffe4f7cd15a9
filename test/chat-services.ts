import { createHmac } from "node:crypto";

export type ServiceName = keyof typeof standIns;

const json = { "content-type": "application/json" };
const seconds = () => Math.floor(Date.now() / 1000);

function slackCallback(body: string, type: string, timestamp = seconds(), secret = "signing-secret") {
  const signature = createHmac("sha256", secret).update(`v0:${timestamp}:${body}`).digest("hex");
  const headers = {
    "content-type": type,
    "x-slack-request-timestamp": String(timestamp),
    "x-slack-signature": `v0=${signature}`,
  };
  return { path: "slack", headers, body };
}

export const slackEvent = (payload: object, timestamp?: number, secret?: string) =>
  slackCallback(JSON.stringify(payload), "application/json", timestamp, secret);

export const slackForm = (fields: Record<string, string>) =>
  slackCallback(String(new URLSearchParams(fields)), "application/x-www-form-urlencoded");

const telegramUpdate = (update: object, secret = "telegram-secret") => ({
  path: "telegram",
  headers: { ...json, "x-telegram-bot-api-secret-token": secret },
  body: JSON.stringify(update),
});

const telegramUser = (user: string, is_bot = false) => ({
  id: Number(user),
  is_bot,
  first_name: `User ${user}`,
});

/**
 * Each service's side of its documented protocol. `answer` gives the status, the body and the message that a
 * call makes or changes, and refuses what the service would. `message` and `tap` make callbacks.
 */
export const standIns = {
  groupme: {
    config: { bot_id: "bot-1", group_id: "500", secret: "groupme-secret" },
    limited: { status: 420 },
    answer({ path, body }) {
      if (path !== "/bots/post" || body.bot_id !== "bot-1") return { status: 404 };
      if (!body.text || body.text.length > 1000) return { status: 400 };
      return { status: 201, shown: { text: body.text, buttons: [] } };
    },
    message: ({ id, user, text, bot, elsewhere, secret = "groupme-secret", at = seconds() }) => ({
      path: `groupme/${secret}`,
      headers: json,
      body: JSON.stringify({
        attachments: [],
        avatar_url: null,
        created_at: at,
        group_id: elsewhere ? "501" : "500",
        id: String(id),
        name: `User ${user}`,
        sender_id: user,
        sender_type: bot ? "bot" : "user",
        source_guid: `guid-${id}`,
        system: false,
        text,
        user_id: user,
      }),
    }),
  },

  slack: {
    config: { bot_token: "xoxb-token", signing_secret: "signing-secret", channel: "C500" },
    limited: { status: 429, headers: { "retry-after": "1" }, body: { ok: false, error: "ratelimited" } },
    answer({ path, headers, body }, id) {
      const refuse = (error) => ({ status: 200, body: { ok: false, error } });
      if (headers.authorization !== "Bearer xoxb-token") return refuse("invalid_auth");
      if (path === "/auth.test") return { status: 200, body: { ok: true, user: "needs_you" } };
      if (!["/chat.postMessage", "/chat.update"].includes(path)) return refuse("unknown_method");
      if (body.channel !== "C500") return refuse("channel_not_found");
      if (path === "/chat.update" && body.text.length > 4000) return refuse("msg_too_long");
      const [words, actions] = body.blocks;
      const buttons = (actions?.elements ?? []).map(({ text, value }) => ({ label: text.text, value }));
      const ids = new Set(actions?.elements.map(({ action_id }) => action_id));
      if (buttons.length > 25 || ids.size < buttons.length || buttons.some(({ label }) => label.length > 75))
        return refuse("invalid_blocks");
      const text = words.elements[0].elements.map((element) => element.text ?? element.url).join("");
      const edits = path === "/chat.update" ? Number(body.ts.split(".")[1]) : undefined;
      const ts = `1700000000.${String(edits ?? id).padStart(6, "0")}`;
      return { status: 200, body: { ok: true, channel: "C500", ts }, shown: { text, buttons }, edits };
    },
    message: ({ id, user, text, bot, elsewhere, secret, at = seconds() }) =>
      slackEvent(
        {
          type: "event_callback",
          event_id: `Ev${id}`,
          authorizations: [{ user_id: "UBOT", is_bot: true }],
          event: {
            type: "message",
            channel: elsewhere ? "C501" : "C500",
            user,
            text,
            ts: `${at}.${String(id).padStart(6, "0")}`,
            ...(bot && { bot_id: "B1" }),
          },
        },
        undefined,
        secret,
      ),
    tap: ({ id, user, value }) =>
      slackForm({
        payload: JSON.stringify({
          type: "block_actions",
          user: { id: user, username: `user${user}` },
          channel: { id: "C500", name: "team" },
          actions: [
            {
              type: "button",
              action_id: value,
              value,
              action_ts: `${seconds()}.${String(id).padStart(6, "0")}`,
            },
          ],
        }),
      }),
  },

  telegram: {
    config: { bot_token: "42:token", secret: "telegram-secret", chat_id: "-100500" },
    limited: { status: 429, body: { ok: false, error_code: 429, parameters: { retry_after: 1 } } },
    answer({ path, body }, id) {
      const refuse = (status, description) => ({
        status,
        body: { ok: false, error_code: status, description },
      });
      const [, bot, method] = path.split("/");
      if (bot !== "bot42:token") return refuse(401, "Unauthorized");
      if (method === "getMe")
        return { status: 200, body: { ok: true, result: { id: 42, username: "needs_you_bot" } } };
      if (method === "setWebhook" && !body.url.startsWith("https:"))
        return refuse(400, "Bad Request: bad webhook: An HTTPS URL must be provided for webhook");
      if (method === "setWebhook") return { status: 200, body: { ok: true, result: true } };
      if (!["sendMessage", "editMessageText"].includes(method)) return refuse(404, "Not Found");
      if (body.chat_id !== "-100500") return refuse(400, "Bad Request: chat not found");
      const buttons = body.reply_markup.inline_keyboard
        .flat()
        .map(({ text, callback_data }) => ({ label: text, value: callback_data }));
      if (body.text.length > 4096 || buttons.some(({ value }) => Buffer.byteLength(value) > 64))
        return refuse(400, "Bad Request");
      const edits = body.message_id;
      const result = { message_id: edits ?? id };
      return { status: 200, body: { ok: true, result }, shown: { text: body.text, buttons }, edits };
    },
    message: ({ id, user, text, bot, elsewhere, secret, at = seconds() }) =>
      telegramUpdate(
        {
          update_id: id,
          message: {
            message_id: id,
            from: telegramUser(user, bot),
            chat: { id: elsewhere ? -100501 : -100500, type: "supergroup" },
            date: at,
            text,
          },
        },
        secret,
      ),
    tap: ({ id, user, value }) =>
      telegramUpdate({
        update_id: id,
        callback_query: {
          id: `query-${id}`,
          from: telegramUser(user),
          chat_instance: "1",
          data: value,
          message: { message_id: 1, chat: { id: -100500, type: "supergroup" }, date: seconds() },
        },
      }),
  },
};
