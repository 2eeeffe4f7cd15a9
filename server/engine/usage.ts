/** What a run, or a whole flow run, has spent. `usd` is null when some of it has no known price. */
export type Usage = { usd: number | null; tokens: number; ms: number };

export const noUsage: Usage = { usd: 0, tokens: 0, ms: 0 };

export function addUsage(a: Usage, b: Usage): Usage {
  return {
    usd: a.usd === null || b.usd === null ? null : a.usd + b.usd,
    tokens: a.tokens + b.tokens,
    ms: a.ms + b.ms,
  };
}
