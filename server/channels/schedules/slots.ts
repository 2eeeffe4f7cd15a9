import { Cron } from "croner";
import { messageOf, Refusal } from "../../errors.ts";

export type Timing = { cron: string; timeZone: string };

const FORM = "Write five fields (minute, hour, day, month, weekday), as in 0 9 * * MON-FRI.";

function parse({ cron, timeZone }: Timing): Cron {
  try {
    new Intl.DateTimeFormat("en", { timeZone });
  } catch {
    throw new Refusal(
      "invalid",
      `"${timeZone}" is not a time zone. Use a name such as Europe/Berlin or UTC.`,
    );
  }
  // The library would read a text with a colon as one date.
  if (!/^(@\w+|[^\s:]+(\s+[^\s:]+){4})$/.test(cron)) throw new Refusal("invalid", FORM);
  try {
    // With this rule, a list such as `30 2,14 * * *` also fires once on the days that the clocks change.
    return new Cron(cron, { timezone: timeZone, mode: "5-part", fixedTimeRule: "no-wildcard" });
  } catch (error) {
    throw new Refusal("invalid", messageOf(error).replace(/^CronPattern: /, ""));
  }
}

/** The next slots, each later than `after`. */
export function slotsAfter(timing: Timing, after: Date, count: number): Date[] {
  const slots = parse(timing).nextRuns(count, after);
  if (slots.length === 0) throw new Refusal("invalid", `${timing.cron} names a day that never comes.`);
  return slots;
}

export function nextSlot(timing: Timing): Date | null {
  return slotsAfter(timing, new Date(), 1)[0] ?? null;
}

export function describeTiming(timing: Timing) {
  const next = slotsAfter(timing, new Date(), 3).map((slot) => slot.toISOString());
  return {
    time_zone: timing.timeZone,
    in_words: parse(timing).describe()?.replace(/\.$/, "") ?? timing.cron,
    next,
  };
}
