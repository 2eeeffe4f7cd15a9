import { expect, test } from "vitest";
import { slotsAfter } from "./slots.ts";

/** Each slot is asked for from a moment after the last, as the scheduler does. In UTC. */
function walk(cron, from, count) {
  let after = new Date(from);
  return Array.from({ length: count }, () => {
    const [slot] = slotsAfter({ cron, timeZone: "Europe/Berlin" }, after, 1);
    after = new Date(slot.getTime() + 300);
    return slot.toISOString().slice(5, 16);
  });
}

// Berlin's clocks change at 01:00 UTC: from 02:00 to 03:00 on 28 March, and from 03:00 to 02:00 on 31 October.
test("a daily 02:30 that the clocks skip fires when the gap ends", () => {
  expect(walk("30 2 * * *", "2027-03-27T00:00Z", 3)).toEqual(["03-27T01:30", "03-28T01:00", "03-29T00:30"]);
});

test("a 02:30 that comes twice fires the first time only, also after a restart between the two", () => {
  expect(walk("30 2 * * *", "2027-10-30T12:00Z", 2)).toEqual(["10-31T00:30", "11-01T01:30"]);
  expect(walk("30 2,14 * * *", "2027-10-30T23:00Z", 2)).toEqual(["10-31T00:30", "10-31T13:30"]);
  expect(walk("30 2 * * *", "2027-10-31T01:10Z", 1)).toEqual(["11-01T01:30"]);
});

test.each(["03-28", "10-31"])("a half-hourly schedule keeps its pace in real time on %s", (day) => {
  const times = ["00:30", "01:00", "01:30", "02:00", "02:30"];
  expect(walk("*/30 * * * *", `2027-${day}T00:10Z`, 5)).toEqual(times.map((time) => `${day}T${time}`));
});

test.each([
  ["* * * * * *", "UTC", "five fields"],
  ["2031-01-01T00:00:00", "UTC", "five fields"],
  ["", "UTC", "five fields"],
  ["61 * * * *", "UTC", '"61" is not a valid minute. Use 0 to 59'],
  ["0 9 * * FUN", "UTC", '"FUN" is not a valid weekday'],
  ["0 17-9 * * *", "UTC", '"17-9" is not a valid hour'],
  ["0 0 1,,2 * *", "UTC", '"1,,2" is not a valid day of the month'],
  ["@reboot", "UTC", "five fields"],
  ["0 0 30 2 *", "UTC", "never comes"],
  ["0 9 * * *", "Berlin", "not a time zone"],
  ["0 9 * * *", "", "not a time zone"],
])("%j in %j is refused with its cause", (cron, timeZone, cause) => {
  expect(() => slotsAfter({ cron, timeZone }, new Date(), 1)).toThrow(cause);
});
