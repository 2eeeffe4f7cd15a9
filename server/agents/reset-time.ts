import { Cron } from "croner";
import { z } from "zod";
import { durationMs } from "../flows/duration.ts";

const moment = z.union([z.number(), z.string()]).optional().catch(undefined);
const seconds = z.coerce.number().positive().optional().catch(undefined);

const errorData = z
  .object({
    resetsAt: moment,
    rateLimit: z.object({ resetsAt: moment }).optional().catch(undefined),
    retryAfter: seconds,
  })
  .catch({});

const span =
  /(\d+(?:\.\d+)?) ?(ms|s(?:ec(?:ond)?s?)?|m(?:in(?:ute)?s?)?|h(?:(?:ou)?rs?)?|d(?:ays?)?)(?![a-z])/gi;
const spans = new RegExp(`\\b(?:in|after):? ((?:${span.source}(?:,? and |,? )?)+)`, "i");
// Claude: "resets 7pm (Europe/Paris)", "resets Jun 9 at 7:30pm". Codex: "Try again at Jun 9th, 2030 7:05 PM".
const date = /(?<month>[a-z]{3})[a-z]* (?<day>\d{1,2})(?:st|nd|rd|th)?(?:, (?<year>\d{4}))?(?:,| at)? /;
const timeOfDay = /(?<hour>\d{1,2})(?::(?<minute>\d\d))?\s?(?<half>[ap]m)(?: \((?<zone>[\w/+-]+)\))?/;
const clock = new RegExp(`\\b(?:resets?(?: at| on)?|again at) (?:${date.source})?${timeOfDay.source}`, "i");
const JUST_PASSED_MS = 5 * 60_000;

/** When a limit resets, from an error's data or else its words. Null if it names no time to come. */
export function resetTime(text: string, data: unknown, now: number): number | null {
  const { resetsAt, rateLimit, retryAfter } = errorData.parse(data);
  const stamp = text.match(/\d{4}-\d\d-\d\dT[\d:.]+(?:Z|[+-]\d\d:?\d\d)|(?<=\|)\d{10,13}\b/)?.[0];
  const times = [
    timeOf(resetsAt ?? rateLimit?.resetsAt ?? stamp),
    now + (retryAfter ?? 0) * 1000,
    now + delayIn(text),
    nextClockTime(text, now),
  ];
  const time = times.find((each) => each > now);
  return time === undefined ? null : Math.ceil(time);
}

function timeOf(value: string | number | undefined): number {
  const number = Number(value);
  if (Number.isNaN(number)) return Date.parse(String(value));
  return number < 1e11 ? number * 1000 : number;
}

function delayIn(text: string): number {
  let total = 0;
  for (const [, amount, unit = ""] of (text.match(spans)?.[1] ?? "").toLowerCase().matchAll(span)) {
    total += durationMs(amount + unit);
  }
  return total;
}

function nextClockTime(text: string, now: number): number {
  const { month = "*", day = "*", year, hour, minute = "0", half, zone } = text.match(clock)?.groups ?? {};
  if (!half) return Number.NaN;
  const hours = (Number(hour) % 12) + (half.toLowerCase() === "pm" ? 12 : 0);
  try {
    const times = new Cron(`0 ${Number(minute)} ${hours} ${day} ${month} * ${year ?? "*"}`, {
      timezone: zone,
    });
    // These times are cut to the minute, so one that has only just passed is today's.
    const time = times.nextRun(new Date(now - JUST_PASSED_MS))?.getTime() ?? Number.NaN;
    return time <= now ? now + 60_000 : time;
  } catch {
    // The words were no date, or those in brackets no time zone.
    return Number.NaN;
  }
}
