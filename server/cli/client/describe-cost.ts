import { describeBudget } from "../../engine/usage.ts";
import type { Cost } from "../../store/ledger.ts";
import { counted } from "../../text/counted.ts";

function priceOf({ usd, known_usd }: Cost): string {
  if (usd !== null) return describeBudget({ usd });
  return known_usd > 0 ? `at least ${describeBudget({ usd: known_usd })}` : "cost unknown";
}

export function describeCost(cost: Cost): string {
  return `${counted(cost.tokens ?? 0, "token")}, ${priceOf(cost)}${cost.estimated ? " (estimated)" : ""}`;
}
