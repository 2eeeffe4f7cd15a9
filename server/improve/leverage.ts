import { addUsage, noUsage } from "../engine/usage.ts";
import { counted } from "../text/counted.ts";
import type { Digest } from "./digest.ts";
import { type Signal, sample, signalNames, signals } from "./signals.ts";
import type { StepTally } from "./tally.ts";

export type Leverage = { step: string; signal: Signal; leverage: number; shares: Record<Signal, number> };

const rounded = (value: number) => Math.round(value * 1000 + 1e-9) / 1000;
const byName = (a: string, b: string) => (a < b ? -1 : Number(a > b));

/** Each signal's measure for one step, from 0 to 1. Where some cost has no price, tokens stand in for it. */
export function sharesOf(step: string, digests: Digest[]): Record<Signal, number> {
  const inWhich = (holds: (tally: StepTally) => boolean) =>
    digests.flatMap(({ steps }) => steps.get(step) ?? []).filter(holds).length / digests.length;
  const own = digests.map(({ usage }) => usage.get(step) ?? noUsage).reduce(addUsage, noUsage);
  const all = digests.flatMap(({ usage }) => [...usage.values()]).reduce(addUsage, noUsage);
  const part = (of: number | null, whole: number) => (whole > 0 ? (of ?? 0) / whole : 0);
  return {
    failing: inWhich(({ failed }) => failed),
    waiting: inWhich(({ waited }) => waited),
    weak: inWhich(({ failed, retried }) => retried && !failed),
    cost: all.usd ? part(own.usd, all.usd) : part(own.tokens, all.tokens),
    duration: part(own.ms, all.ms),
  };
}

/** The steps by their largest weighted signal, the highest first. */
export function rankSteps(steps: string[], digests: Digest[]): Leverage[] {
  if (digests.length < sample.least) return [];
  return steps
    .map((step) => {
      const shares = sharesOf(step, digests);
      const weighted = (signal: Signal) => rounded(shares[signal] * signals[signal].weight);
      const signal = signalNames.toSorted(byName).reduce((a, b) => (weighted(b) > weighted(a) ? b : a));
      return { step, signal, leverage: weighted(signal), shares };
    })
    .sort((a, b) => b.leverage - a.leverage || byName(a.step, b.step));
}

export function tooLittleHistory(flow: string, count: number): string | null {
  if (count >= sample.least) return null;
  return `There is too little history: ranking takes ${sample.least} ended flow runs, and ${flow} has ${count === 0 ? "none" : counted(count, "flow run")}.`;
}
