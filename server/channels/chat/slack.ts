import { createHmac } from "node:crypto";
import { z } from "zod";
import { DeliveryFailure, failureOfReply, post } from "../outbox/failure.ts";
import {
  type Callback,
  type ChatSettings,
  endpoint,
  type Group,
  jsonRequest,
  notTheService,
  type Post,
  readPayload,
  requireSecret,
  type Service,
} from "./service.ts";

type Config = NonNullable<ChatSettings["slack"]>;
type Received = ReturnType<Group["receive"]>;

const FALLBACK_BYTES = 4000;
const SIGNATURE_LIFE_SECONDS = 300;

const eventSchema = z.discriminatedUnion("type", [
  z.object({ type: z.literal("url_verification"), challenge: z.string() }),
  z.object({
    type: z.literal("event_callback"),
    authorizations: z.array(z.object({ user_id: z.string() })).default([]),
    event: z.object({
      type: z.enum(["message", "app_mention"]),
      // The other subtypes are edits, joins and the like.
      subtype: z.enum(["thread_broadcast", "file_share"]).optional(),
      bot_id: z.null().optional(),
      channel: z.string(),
      user: z.string(),
      text: z.string().default(""),
      ts: z.string(),
      thread_ts: z.string().optional(),
    }),
  }),
]);

const tapSchema = z.object({
  type: z.literal("block_actions"),
  channel: z.object({ id: z.string() }),
  user: z.object({ id: z.string(), username: z.string().optional() }),
  actions: z.tuple([z.object({ value: z.string(), action_ts: z.string() })]),
});

const resultSchema = z.object({
  ok: z.boolean(),
  ts: z.string().optional(),
  user: z.string().optional(),
  error: z.string().optional(),
});

const temporaryErrors = /^(rate_?limited|internal_error|fatal_error|service_unavailable|request_timeout)$/;

function verify({ body, headers }: Callback, secret: string): void {
  const timestamp = headers.get("x-slack-request-timestamp");
  if (!(Math.abs(Date.now() / 1000 - Number(timestamp)) <= SIGNATURE_LIFE_SECONDS)) throw notTheService();
  const signature = createHmac("sha256", secret).update(`v0:${timestamp}:${body}`).digest("hex");
  requireSecret(headers.get("x-slack-signature"), `v0=${signature}`);
}

/** A label that Slack made itself, from a typed `example.com`, says all that the address does. */
function linkText(url: string, label = url): string {
  return [url, url.replace(/^(https?:\/\/|mailto:|tel:)/, "")].includes(label) ? label : `${label} (${url})`;
}

/** Slack wraps links in angle brackets and escapes three characters. */
function asTyped(text: string): string {
  return text
    .replace(/<([^<>|@#!][^<>|]*)(?:\|([^<>]*))?>/g, (_all, url: string, label?: string) =>
      linkText(url, label),
    )
    .replaceAll("&lt;", "<")
    .replaceAll("&gt;", ">")
    .replaceAll("&amp;", "&");
}

function receiveEvent(body: string, config: Config): Received {
  const payload = readPayload(eventSchema, body);
  if (payload?.type === "url_verification") return { reply: { challenge: payload.challenge } };
  if (payload?.event.channel !== config.channel) return {};
  const { user, text, ts, thread_ts } = payload.event;
  const mention = `<@${payload.authorizations[0]?.user_id}>`;
  const addressed = text.includes(mention);
  const typed = asTyped(text.replace(mention, ""));
  return {
    incoming: { key: ts, user: { id: user }, sentAt: Number(ts), thread: thread_ts, text: typed, addressed },
  };
}

/** A tap on a button, or `/flow`, which Slack takes for a command of its own and never sends as a message. */
function receiveForm(form: URLSearchParams, config: Config): Received {
  const payload = form.get("payload");
  if (payload !== null) {
    const tap = readPayload(tapSchema, payload);
    if (tap?.channel.id !== config.channel) return {};
    const [{ value, action_ts }] = tap.actions;
    const user = { id: tap.user.id, name: tap.user.username };
    return { incoming: { key: `${user.id} ${action_ts}`, user, sentAt: Number(action_ts), tap: value } };
  }
  const { channel_id, user_id, user_name, trigger_id, text = "" } = Object.fromEntries(form);
  if (channel_id !== config.channel || !user_id || !trigger_id)
    return { reply: { response_type: "ephemeral", text: "Needs You does not listen in this channel." } };
  return {
    incoming: { key: trigger_id, user: { id: user_id, name: user_name }, text: `/flow ${asTyped(text)}` },
    reply: { response_type: "in_channel" },
  };
}

/** `chat.update` refuses a longer `text`, and escaping can make it five times as long. */
function fallbackText(text: string): string {
  const escaped = text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
  const { read } = new TextEncoder().encodeInto(escaped, new Uint8Array(FALLBACK_BYTES));
  return escaped.slice(0, read).replace(/&\w*$/, "");
}

/** Rich text is never parsed for markup, mentions or links. `text` is for notifications. */
function content({ text, link, buttons = [] }: Post) {
  const words = [
    { type: "text", text: link ? `${text}\n` : text },
    ...(link ? [{ type: "link", url: link }] : []),
  ];
  const elements = buttons.map(({ label, value, style }) => ({
    type: "button",
    text: { type: "plain_text", text: label, emoji: false },
    action_id: value,
    value,
    style,
  }));
  return {
    text: fallbackText(text),
    parse: "none",
    blocks: [
      { type: "rich_text", elements: [{ type: "rich_text_section", elements: words }] },
      ...(elements.length > 0 ? [{ type: "actions", elements }] : []),
    ],
  };
}

async function call(config: Config, method: string, fields: object, signal: AbortSignal) {
  const reply = await post(
    endpoint(config.api_url ?? "https://slack.com/api", method),
    jsonRequest({ channel: config.channel, ...fields }, signal, {
      Authorization: `Bearer ${config.bot_token}`,
    }),
  );
  const result = resultSchema.safeParse(await reply.json().catch(() => null)).data;
  if (!reply.ok) throw failureOfReply(reply);
  if (result?.ok) return result;
  const code = /^[a-z_]{1,60}$/.exec(result?.error ?? "")?.[0];
  const final = code !== undefined && !temporaryErrors.test(code);
  throw new DeliveryFailure(`It answered with the error ${code ?? "unknown"}.`, { final });
}

export const slack: Service = {
  label: "Slack",
  maxLength: 3000,
  groupKey: "channel",
  secretKeys: ["bot_token", "signing_secret"],
  open: ({ slack: config }) =>
    config && {
      receive(callback) {
        // Slack's test of a slash command's certificate is not signed.
        if (new URLSearchParams(callback.body).get("ssl_check") === "1") return {};
        verify(callback, config.signing_secret);
        return callback.headers.get("content-type")?.startsWith("application/x-www-form-urlencoded")
          ? receiveForm(new URLSearchParams(callback.body), config)
          : receiveEvent(callback.body, config);
      },

      identify: async (signal) => (await call(config, "auth.test", {}, signal)).user,

      async post(message, signal) {
        const plain = { mrkdwn: false, unfurl_links: false, unfurl_media: false };
        const fields = { ...content(message), ...plain, thread_ts: message.thread };
        return (await call(config, "chat.postMessage", fields, signal)).ts;
      },

      async edit(ts, message, signal) {
        await call(config, "chat.update", { ...content(message), ts }, signal);
      },
    },
};
