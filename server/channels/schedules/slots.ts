import { Cron } from "croner";
import { Refusal } from "../../errors.ts";

export type Timing = { cron: string; timeZone: string };

const FORM = "Write five fields (minute, hour, day, month, weekday), as in 0 9 * * MON-FRI.";

const fields = [
  ["minute", "0 to 59", "0,30", "0-29", "*/15"],
  ["hour", "0 to 23", "9,17", "9-17", "*/6"],
  ["day of the month", "1 to 31", "1,15", "1-7", "*/2"],
  ["month", "1 to 12 or JAN to DEC", "JAN,JUL", "3-5", "*/3"],
  ["weekday", "0 to 7 or SUN to SAT", "SAT,SUN", "MON-FRI", "*/2"],
];

/** Names the first field that the library refuses by itself, since its own messages are for programmers. */
function describeMistake(cron: string): string {
  const parts = cron.split(/\s+/);
  for (const [at, [name, values, list, range, step]] of parts.length === 5 ? fields.entries() : []) {
    try {
      new Cron(parts.map((part, index) => (index === at ? part : "*")).join(" "), { mode: "5-part" });
    } catch {
      return `"${parts[at]}" is not a valid ${name}. Use ${values}, * for any, a list (${list}), a range from low to high (${range}) or a step (${step}).`;
    }
  }
  return FORM;
}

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
  } catch {
    throw new Refusal("invalid", describeMistake(cron));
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
