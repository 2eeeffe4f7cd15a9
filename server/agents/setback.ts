import { z } from "zod";
import { messageOf } from "../errors.ts";
import { shorten } from "../text/shorten.ts";
import { resetTime } from "./reset-time.ts";

/** What kept an agent from finishing its turn. */
export type Setback =
  { type: "limit"; text: string; until: number | null } | { type: "sign_in" | "other"; text: string };

/** How much of an agent's own words an error repeats. */
export const QUOTE_LENGTH = 1000;

const acpAuthRequired = -32000;
const acpQuotaExceeded = -32003;

const limitWords =
  /\b(?:rate|usage|weekly|hour)[ _-]?limit(?:ed\b|_error|[ _](?:has been |was )?(?:reached|exceeded|hit))|\b(?:hit|reached|exceeded) (?:your|the) (?:[\w-]+ )?(?:rate |usage |session |weekly )limit|\bhit your limit|(?<!disk )\bquota (?:exceeded|exhausted)|\b(?:exceeded|exhausted) your (?:\w+ )?(?:quota|capacity)|\btoo many requests|\bresource_exhausted/i;
/** Claude's ways to say that a plan's usage is used up. Some go on with a reset time. */
const planWords =
  /\byou['’]ve (?:hit|reached) your (?:[\w.'’-]+ ){0,4}(?:limit|budget)|\b(?:session|opus|sonnet|daily|monthly) limit reached/i;
/** An account that has run out of money or met its cap. Waiting will not help, unless a reset time is named. */
const paymentWords =
  /insufficient[ _](?:quota|credits?|balance|funds)|\bexceeded your current quota|\bquota exceeded\. check your plan|\bcredit balance is too low|\b(?:you['’]re|(?:org|workspace) is) out of (?:extra usage|usage|credits)|\b(?:hit|reached|exceeded) (?:your|its|the) (?:[\w'’-]+ ){0,3}(?:spend(?:ing)? (?:cap|limit)|api usage limits)|\b(?:spend(?:ing)?|billing)[ _]?(?:hard[ _])?(?:cap|limit)[ _]?(?:has been |was )?(?:reached|exceeded)|\bbilling_error|\bpayment required|\bseat type doesn['’]t include|\busage allocation has been disabled|\bgroup['’]s usage limit is set to|\brequires usage credits/i;
const anyLimitWords = new RegExp(
  [limitWords, planWords, paymentWords].map(({ source }) => source).join("|"),
  "i",
);
const signInWords =
  /\b(?:authentication[ _](?:required|failed|error)|not (?:logged|signed) in|(?:invalid|incorrect) (?:x-)?api[ -]key|api key (?:is missing|not valid)|please run \/login|401 unauthorized|token has expired)/i;

const errorFields = z.object({ code: z.unknown().optional(), data: z.unknown().optional() }).catch({});
const errorData = z.object({ details: z.string().optional(), message: z.string().optional() }).catch({});

/** Whether a limit's text speaks of a quota, a spend cap or a lack of credit, and not of a rate. */
export function needsPayment(text: string): boolean {
  return paymentWords.test(text);
}

/** Reads an error in JSON-RPC's shape, whose `code` may also be an HTTP status. */
export function setbackOfError(error: unknown, now = Date.now()): Setback {
  const { code, data } = errorFields.parse(error);
  const { details, message } = errorData.parse(data);
  const parts = [messageOf(error), details ?? message ?? (typeof data === "string" ? data : "")];
  const text = shorten([...new Set(parts)].filter(Boolean).join(": ").trim(), QUOTE_LENGTH);
  const all = `${text} ${shorten(JSON.stringify(data) ?? "", QUOTE_LENGTH)}`;
  const payment = all.match(paymentWords)?.[0] ?? (code === 402 ? "payment required" : undefined);
  if (
    payment ||
    code === acpQuotaExceeded ||
    code === 429 ||
    anyLimitWords.test(all) ||
    /"rate_limit"/.test(all)
  ) {
    // The text is all that is kept, so it must say what only the code or the data did.
    const whole = payment && !needsPayment(text) ? `${text} (${payment})` : text;
    return { type: "limit", text: whole, until: resetTime(text, data, now) };
  }
  // Many programs give any error the code -32000, so the words must agree.
  const signIn = (code === acpAuthRequired && /auth|log ?in|sign|key/i.test(all)) || code === 401;
  return { type: signIn || signInWords.test(all) ? "sign_in" : "other", text };
}

/**
 * Some agents say their provider's error as a message, and end the turn as usual. Only a short
 * message that opens with such words counts, since an agent may be at work on rate limits or sign-in.
 */
export function setbackInMessage(message: string, now = Date.now()): Setback | undefined {
  const text = message.trim();
  if (text.length > 500) return undefined;
  const opensWith = (words: RegExp) => {
    const at = text.search(words);
    const lead =
      /^\W*(?:(?:(?:api )?error:|exceeded retry limit|unexpected status).*|(?:you(?:['’]ve| have| are)?|claude(?: ai)?|your|oauth|api|\d+)\W+)?$/is;
    return at >= 0 && lead.test(text.slice(0, at));
  };
  if (opensWith(anyLimitWords)) return { type: "limit", text, until: resetTime(text, undefined, now) };
  return opensWith(signInWords) ? { type: "sign_in", text } : undefined;
}
