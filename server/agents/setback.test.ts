import { expect, test } from "vitest";
import { needsPayment, setbackInMessage, setbackOfError } from "./setback.ts";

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
  ["You're out of extra usage · resets 7pm (UTC)", {}, at("01T19:00")],
  ["You're out of extra usage · resets 12pm (UTC)", {}, at("01T12:01")],
  ["You've hit your Opus limit · resets Jun 4, 9:30am (Europe/Paris)", {}, at("04T07:30")],
  ["You've hit your weekly limit · resets Jun 4 at 9am (UTC)", {}, at("04T09:00")],
  ["You’ve hit your usage limit. Try again at Jun 3rd, 2030 7:05 PM.", {}, +new Date(2030, 5, 3, 19, 5)],
  ["You’ve hit your usage limit. Try again at Jun 3rd, 2029 7:05 PM.", {}, null],
  ["Usage limit reached. It will reset in 1 day 2 hours.", {}, at("02T14:00")],
  ["You exceeded your current quota. Please retry in 20.5s.", {}, at("01T12:00:20.500")],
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
  ["You're out of extra usage · resets 7pm", "limit"],
  ["Your org is out of usage · contact your admin", "limit"],
  ["Credit balance is too low", "limit"],
  ["Checkout now says Payment Required.", undefined],
  ["Not logged in · Please run /login", "sign_in"],
  ["The endpoint now answers Too Many Requests.", undefined],
  ["Error handling now covers too many requests.", undefined],
  ["Rate limiting is in place.", undefined],
  ["I fixed the invalid API key message.", undefined],
])("the message %j is %s", (message, type) => {
  expect(setbackInMessage(message, now)?.type).toBe(type);
});

test.each([
  ["You exceeded your current quota, please check your plan and billing details.", { code: 429 }, true],
  ["Too many", { code: 429, data: { code: "insufficient_quota" } }, true],
  ["Internal error", { data: { errorKind: "billing_error" } }, true],
  ["Quota exceeded. Check your plan and billing details.", {}, true],
  ["You hit your spend cap set in your workspace. Increase your spend cap to continue.", {}, true],
  ["Your workspace is out of credits. Add credits to continue.", {}, true],
  ["You have reached your specified API usage limits.", {}, true],
  ["You've hit your org's monthly spend limit", {}, true],
  ["Your project has exceeded its monthly spending cap.", {}, true],
  ["No more", { code: 402 }, true],
  ["Rate limit exceeded. Try again later.", { code: 429 }, false],
])("whether the limit %j with %j needs payment: %s", (message, fields, expected) => {
  const { type, text } = setbackOfError(errorOf(message, fields), now);
  expect([type, needsPayment(text)]).toEqual(["limit", expected]);
});
