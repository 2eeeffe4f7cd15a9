import { z } from "zod";
import { forgeEntry } from "../forges/kinds.ts";
import { accessSchema } from "./access.ts";

const webAddress = z.url({
  protocol: /^https?$/,
  error: "must be an address that starts with http:// or https://",
});
const text = z.string().min(1);

const rate = z.number().min(0);

/** US dollars for a million tokens. */
const priceSchema = z.strictObject({
  input: rate,
  output: rate,
  cache_read: rate.optional(),
  cache_write: rate.optional(),
});

export type Price = z.infer<typeof priceSchema>;

const agentSchema = z.strictObject({
  command: z.array(z.string()).min(1).optional(),
  env: z.record(z.string(), z.string()).optional(),
  /** What this agent may reach, besides what every step may. */
  access: accessSchema.optional(),
  price: priceSchema.optional(),
  /** What the cost that the agent reports is a running total of. */
  cost_total: z.enum(["session", "process", "turn"]).optional(),
});

const modelSchema = z.strictObject({
  url: webAddress,
  model: z.string(),
  api_key: z.string().optional(),
  price: priceSchema.optional(),
});

const chatService = {
  api_url: webAddress.optional(),
  /** Chat user ids, each with the member that they act as. */
  members: z.record(z.string(), text).default({}),
};

const chatSchema = z.strictObject({
  groupme: z.strictObject({ bot_id: text, group_id: text, secret: text, ...chatService }).optional(),
  slack: z.strictObject({ bot_token: text, signing_secret: text, channel: text, ...chatService }).optional(),
  telegram: z.strictObject({ bot_token: text, secret: text, chat_id: text, ...chatService }).optional(),
  /** The agent or model that reads messages in plain words. */
  interpreter: text.optional(),
});

/** `<data>/config.yaml` */
export const settingsSchema = z.strictObject({
  agents: z.record(z.string(), agentSchema).default({}),
  /** Plain OpenAI-compatible endpoints. They have no tools, so they can only advise. */
  models: z.record(z.string(), modelSchema).default({}),
  default_agent: z.string().optional(),
  orchestrator: z.string().optional(),
  proposer: z.string().optional(),
  concurrency: z.int().min(1).max(1000).default(4),
  sandbox: z.enum(["required", "off"]).default("required"),
  access: accessSchema.prefault({}),
  /** The address that people use, where it is not the one that the server listens on. */
  public_url: webAddress.optional(),
  /** The address of previews, which reaches this server too. A `*` in it stands for the flow run's id. */
  preview_url: z
    .string()
    .refine(
      (url) => /^https?:\/\/[^/*]*\*?[^/*]*\/?$/.test(url) && URL.canParse(url.replace("*", "1")),
      "must be an address such as https://*.preview.example.com",
    )
    .optional(),
  preview_idle_minutes: z.number().positive().max(1440).default(15),
  /** The proxies whose `X-Forwarded-For` counts. */
  trusted_proxies: z
    .array(
      z
        .union(
          [z.ipv4(), z.ipv6(), z.cidrv4(), z.cidrv6()],
          "must be an IP address, or a range such as 10.0.0.0/8",
        )
        .refine((range) => !range.endsWith("/0"), "must not trust every address"),
    )
    .optional(),
  keep_worktrees_days: z.number().min(0).default(7),
  /** The most worktrees to prepare ahead of time for each project. */
  spare_worktrees: z.int().min(0).max(100).default(10),
  keep_logs_days: z.number().min(0).default(90),
  remind_after_minutes: z.number().positive().default(60),
  /** Push services that browsers may name, beside those of the browsers' makers. */
  push_services: z.array(webAddress).default([]),
  /** Keyed by host name. */
  forges: z.record(z.string(), forgeEntry).default({}),
  chat: chatSchema.default({}),
});

export type Settings = z.infer<typeof settingsSchema>;

/** A data folder without its database: all that running git, a command or an agent needs. */
export type DataFolder = {
  dataDir: string;
  /** Read on demand, so that an edit of `config.yaml` needs no restart. */
  settings(): Settings;
};
