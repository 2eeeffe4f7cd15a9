import type { z } from "zod";
import { isSameSecret } from "../../auth/secrets.ts";
import { Refusal } from "../../errors.ts";
import type { Settings } from "../../settings/settings.ts";

export type ChatSettings = Settings["chat"];
export type ServiceName = Exclude<keyof ChatSettings, "interpreter">;

export type Button = { label: string; value: string; style?: "primary" | "danger" };

/** `text` is shown as it is, with no markup. With its link, it fits the service's `maxLength`. */
export type Post = { text: string; link?: string; buttons?: Button[]; thread?: string };

/** What a person in the group typed or tapped. */
export type Incoming = {
  /** The same on a redelivery. */
  key: string;
  user: { id: string; name?: string };
  /** In seconds, by the service's clock. */
  sentAt?: number;
  thread?: string;
} & (
  | {
      text: string;
      addressed?: boolean;
      /** The bot that a command names, which may be another one in the group. */
      bot?: string;
    }
  | { tap: string }
);

/** `secret` is the last part of the callback's path. */
export type Callback = { body: string; headers: Headers; secret: string | undefined };

/** One service, as it is set up for one group. */
export type Group = {
  /** Where it is a private chat with the bot, the service's id of the one person in it. */
  onlyUser?: string;
  /** Refuses a callback that is not the service's. It ignores bots and other groups. */
  receive(callback: Callback): { incoming?: Incoming; reply?: object };
  /** Returns the message's id, where there is one. */
  post(post: Post, signal: AbortSignal): Promise<string | undefined>;
  /** Where messages can be changed, and so have buttons. */
  edit?(id: string, post: Post, signal: AbortSignal): Promise<void>;
  /** Where the service can check the bot's token without a post. Returns the bot's user name. */
  identify?(signal: AbortSignal): Promise<string | undefined>;
  /** Where the service learns its callback from a call, and not from a form. */
  register?(callbackUrl: string, signal: AbortSignal): Promise<void>;
};

export type Service = {
  label: string;
  maxLength: number;
  /** The key of the settings that names the group. */
  groupKey: string;
  /** The keys that are never read back. */
  secretKeys: string[];
  /** Where a callback carries the `secret` that Needs You makes for it. */
  secretIn?: "path" | "header";
  open(chat: ChatSettings): Group | undefined;
};

export const notTheService = () => new Refusal("unauthorized", "This callback's secret is wrong.");

export function requireSecret(given: string | null | undefined, wanted: string): void {
  if (!isSameSecret(given ?? "", wanted)) throw notTheService();
}

/** Undefined for JSON of another shape: services send many kinds of events, and would repeat a refused one. */
export function readPayload<Schema extends z.ZodType>(schema: Schema, json: string) {
  try {
    return schema.safeParse(JSON.parse(json)).data;
  } catch {
    throw new Refusal("invalid", "The body is not valid JSON.");
  }
}

export const withLink = ({ text, link }: Post) => (link ? `${text}\n${link}` : text);

export const jsonRequest = (body: object, signal: AbortSignal, headers = {}) => ({
  signal,
  headers: { "Content-Type": "application/json; charset=utf-8", ...headers },
  body: JSON.stringify(body),
});

export const endpoint = (base: string, path: string) => `${base.replace(/\/$/, "")}/${path}`;

export type Reply = { type: "reply"; at: number; post: Post };
