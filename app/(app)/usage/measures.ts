import type { Outputs } from "@/app/client/api";
import { formatCompact, formatDuration, formatSpent, formatUsd } from "@/app/ui/format";

export type Usage = Outputs["usage"]["get"];
export type Spent = Usage["total"];

type Measure = { label: string; amount(spent: Spent): number; format(amount: number): string };

export const measures = {
  usd: { label: "Cost", amount: ({ known_usd }) => known_usd, format: formatUsd },
  tokens: { label: "Tokens", amount: ({ tokens }) => tokens, format: formatCompact },
  ms: { label: "Time", amount: ({ ms }) => ms, format: formatDuration },
} satisfies Record<string, Measure>;

export type MeasureName = keyof typeof measures;
export const measureNames = Object.keys(measures) as MeasureName[];

export const isUnknown = (name: MeasureName, spent: Spent) => name === "usd" && spent.usd === null;

export function describeSpent(name: MeasureName, spent: Spent): string {
  const { amount, format } = measures[name];
  return name === "usd" ? formatSpent(spent) : format(amount(spent));
}
