import { PassThrough } from "node:stream";
import { expect, test } from "vitest";
import { newSecret } from "../auth/secrets.ts";
import { settingsSchema } from "../settings/settings.ts";
import { createLogger } from "./logger.ts";

const settings = settingsSchema.parse({
  agents: { mine: { env: { MY_API_KEY: "key-of-an-agent" } } },
  forges: { "github.com": { kind: "github", token: 'forge"token' } },
  chat: { telegram: { bot_token: "123:telegram-bot", secret: "chat-secret", chat_id: "1" } },
});

function logged(log) {
  const output = new PassThrough();
  log(createLogger({ settings: () => settings, databaseUrl: "postgres://me:p%40ssword@db/x" }, output));
  return JSON.parse(output.read());
}

test.for([
  [`token ny_${newSecret()} failed`, "token [hidden] failed"],
  [`GET /api/auth/link/${newSecret()}`, "GET /api/auth/link/[hidden]"],
  [`/join#${newSecret()}`, "/join#[hidden]"],
  ["POST /api/chat/groupme/an-old-secret failed", "POST /api/chat/groupme/[hidden] failed"],
  ["Authorization: Bearer someone.elses-token", "Authorization: Bearer [hidden]"],
  ["signed with whsec_c2VjcmV0Cg==", "signed with [hidden]"],
  ["https://hooks.example.com/services/T0/B0/xyz refused", "https://hooks.example.com/[hidden] refused"],
  ["postgres://you:another@db/x is down", "postgres://you:[hidden]@db/x is down"],
  ["bad password p@ssword or p%40ssword", "bad password [hidden] or [hidden]"],
  [
    'key-of-an-agent, forge"token, /bot123:telegram-bot/send, chat-secret',
    "[hidden], [hidden], /bot[hidden]/send, [hidden]",
  ],
])("a secret that an error quotes is hidden, case %#", ([text, cleaned]) => {
  const error = Object.assign(new Error(text, { cause: new Error(text) }), { detail: "a row" });
  const { err, msg, reason } = logged((logger) => logger.error({ err: error, reason: text }, text));
  expect([msg, reason, err.message, err.cause]).toEqual([cleaned, cleaned, cleaned, cleaned]);
  expect(err.stack).toContain(`Error: ${cleaned}\n`);
  expect(err).not.toHaveProperty("detail");
});

test("lines that nothing reads do not pile up in memory", () => {
  const output = new PassThrough();
  const logger = createLogger({ settings: () => settings }, output);
  for (let count = 0; count < 3000; count++) logger.error("word ".repeat(200));
  expect(output.writableLength).toBeLessThan(1_100_000);
});
