import { expect, test } from "vitest";
import { setbackInMessage, setbackOfError } from "./setback.ts";

const now = Date.parse("2030-06-01T12:00:00Z");
const at = (time) => Date.parse(`2030-06-${time}Z`);
const errorOf = (message, fields) => Object.assign(new Error(message), { code: -32603 }, fields);

test.each([
  ["Quota exceeded", { code: -32003, data: { resetsAt: "2030-06-02T00:00:00Z" } }, at("02T00:00")],
  [
    "Internal error",
    { data: { errorKind: "rate_limit", rateLimit: { resetsAt: now / 1000 + 60 } } },
    at("01T12:01"),
  ],
  ["Slow down", { code: 429, data: { retryAfter: "120" } }, at("01T12:02")],
  ["Rate limit reached for gpt. Please try again in 1m30.5s.", {}, at("01T12:01:30.500")],
  ["You've hit your usage limit. Try again in 2 days 3 hours and 5 minutes.", {}, at("03T15:05")],
  ["You have exhausted your capacity. Your quota will reset after 1h2m3s.", {}, at("01T13:02:03")],
  ["You've hit your limit · resets 3pm (Europe/Paris)", {}, at("01T13:00")],
  ["5-hour limit reached ∙ resets 12:30am (UTC)", {}, at("02T00:30")],
  ["Usage limit reached, resets 3pm (Nowhere)", {}, null],
  ["Usage limit reached until 2020-01-01T00:00:00Z", {}, null],
  ["429 Too Many Requests", { code: -32000 }, null],
])("%j with %j is a limit", (message, fields, until) => {
  expect(setbackOfError(errorOf(message, fields), now)).toEqual({ type: "limit", text: message, until });
});

test.each([
  ["Authentication required", { code: -32000 }, "sign_in"],
  ["Internal error: Invalid API key", {}, "sign_in"],
  ["The disk is full", { code: -32000 }, "other"],
  ["You have exceeded the context limit", {}, "other"],
  ["Disk quota exceeded", {}, "other"],
  ["Internal error", { data: null }, "other"],
])("%j with %j is %s", (message, fields, type) => {
  expect(setbackOfError(errorOf(message, fields), now).type).toBe(type);
});

test.each([
  ["You’ve hit your weekly limit", "limit"],
  ['API Error: 429 {"type":"rate_limit_error"}', "limit"],
  ["exceeded retry limit, last status: 429 Too Many Requests", "limit"],
  ["Not logged in · Please run /login", "sign_in"],
  ["The endpoint now answers Too Many Requests.", undefined],
  ["Error handling now covers too many requests.", undefined],
  ["Rate limiting is in place.", undefined],
  ["I fixed the invalid API key message.", undefined],
])("the message %j is %s", (message, type) => {
  expect(setbackInMessage(message, now)?.type).toBe(type);
});
