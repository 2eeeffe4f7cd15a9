"use client";

import { createStore } from "../client/store";
import { formatAge, formatDateTime } from "./format";

const ticks = createStore(0);
if (typeof window !== "undefined") setInterval(() => ticks.set(ticks.get() + 1), 15_000);

/** "12 min ago" or "in 3 h", kept current. With `bare`, only "12 min". */
export function RelativeTime({
  at,
  bare,
  className,
}: {
  at: string | number;
  bare?: boolean;
  className?: string;
}) {
  ticks.useValue();
  const date = new Date(at);
  const past = Date.now() - date.getTime();
  const age = formatAge(Math.abs(past));
  const words = past < 0 ? `in ${age}` : `${age} ago`;
  const close = past < -5000 && !bare ? "in under a minute" : "just now";
  return (
    <time dateTime={date.toISOString()} title={formatDateTime(at)} className={className}>
      {age === null ? close : bare ? age : words}
    </time>
  );
}
