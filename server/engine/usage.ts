import type { Budget } from "../flows/flow.ts";
import { counted } from "../text/counted.ts";

/**
 * What a run, or a whole flow run, has spent. `usd` is null when some of it has no known price, and `estimated`
 * when some of it was priced from tokens.
 */
export type Usage = { usd: number | null; tokens: number; ms: number; estimated?: boolean };

export const noUsage: Usage = { usd: 0, tokens: 0, ms: 0 };

export function addUsage(a: Usage, b: Usage): Usage {
  return {
    usd: a.usd === null || b.usd === null ? null : a.usd + b.usd,
    tokens: a.tokens + b.tokens,
    ms: a.ms + b.ms,
    ...((a.estimated || b.estimated) && { estimated: true }),
  };
}

export function describeBudget({ usd, tokens, minutes }: Budget): string {
  return [
    usd !== undefined &&
      `$${usd.toLocaleString("en-US", { minimumFractionDigits: 2, maximumFractionDigits: 4 })}`,
    tokens !== undefined && counted(tokens, "token"),
    minutes !== undefined && counted(minutes, "minute"),
  ]
    .filter(Boolean)
    .join(" and ");
}
