const MINUTE = 60_000;
const HOUR = 60 * MINUTE;
const DAY = 24 * HOUR;

/** "0.4 s", "42 s", "3 min 5 s", "2 h 10 min" */
export function formatDuration(ms: number): string {
  if (ms <= 0) return "0 s";
  if (ms < 9950) return `${(ms / 1000).toFixed(1)} s`;
  const seconds = Math.round(ms / 1000);
  if (seconds < 60) return `${seconds} s`;
  const pair = (count: number, large: string, small: string) =>
    `${Math.floor(count / 60)} ${large}${count % 60 ? ` ${count % 60} ${small}` : ""}`;
  return seconds < 3600 ? pair(seconds, "min", "s") : pair(Math.round(seconds / 60), "h", "min");
}

/** A span in its one largest unit: "12 min", "3 h", "2 d". Null under a minute. */
export function formatAge(ms: number): string | null {
  if (ms < MINUTE) return null;
  if (ms < HOUR) return `${Math.floor(ms / MINUTE)} min`;
  return ms < 2 * DAY ? `${Math.floor(ms / HOUR)} h` : `${Math.round(ms / DAY)} d`;
}

export function formatUsd(usd: number): string {
  if (usd > 0 && usd < 0.005) return "<$0.01";
  return usd.toLocaleString("en-US", { style: "currency", currency: "USD" });
}

/** "91K" */
export function formatCompact(count: number): string {
  return count.toLocaleString("en-US", { notation: "compact", maximumFractionDigits: 1 });
}

export function formatTokens(tokens: number): string {
  return `${formatCompact(tokens)} ${tokens === 1 ? "token" : "tokens"}`;
}

/** `known_usd` is the part that has a price, where `usd` is null. */
type Cost = { usd: number | null; known_usd?: number; estimated?: boolean };

/** A cost with no price is never shown as zero, and an estimate says that it is one. */
export function formatSpent({ usd, known_usd = 0, estimated }: Cost): string {
  if (usd === null && known_usd < 0.005) return "unknown";
  return `${usd === null ? "at least " : ""}${formatUsd(usd ?? known_usd)}${estimated ? " est." : ""}`;
}

/** The same with no label beside it: "$0.82", or where there is no price at all "91K tokens, cost unknown". */
export function formatCost(cost: Cost & { tokens: number | null }): string {
  const spent = formatSpent(cost);
  if (spent !== "unknown") return spent;
  return cost.tokens ? `${formatTokens(cost.tokens)}, cost unknown` : "cost unknown";
}

/** Null where nothing was spent. */
export const formatAnyCost = (cost: Parameters<typeof formatCost>[0]) =>
  cost.usd === 0 && !cost.tokens ? null : formatCost(cost);

export function formatDateTime(at: string | number): string {
  return new Date(at).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
}

/** "Jan 4" for one of the server's days, which the browser's time zone must not move. */
export const formatDay = (day = "") =>
  new Date(day).toLocaleDateString(undefined, { month: "short", day: "numeric", timeZone: "UTC" });

/** The time of day, with the date unless it is today's. */
export function formatTime(at: string): string {
  const date = new Date(at);
  const isToday = date.toDateString() === new Date().toDateString();
  const day = isToday ? {} : ({ month: "short", day: "numeric" } as const);
  return date.toLocaleString(undefined, { ...day, hour: "numeric", minute: "2-digit" });
}

export const capitalize = (text: string) => text.charAt(0).toUpperCase() + text.slice(1);
