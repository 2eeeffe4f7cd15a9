import type { Command } from "commander";
import type { AwaySummary } from "../../flow-runs/away/summary.ts";
import { jsonOption } from "../options.ts";
import { brief, note, print, printJson } from "../output.ts";
import { get, post } from "./api.ts";
import { describeCost } from "./describe-cost.ts";

export function define(command: Command): void {
  command
    .option("--dismiss", "then dismiss the summary, on the board too")
    .addOption(jsonOption())
    .action(async ({ dismiss, json }: { dismiss?: true; json?: true }) => {
      const reply = await get<{ summary: AwaySummary | null }>("/away");
      if (json) printJson(reply);
      else if (reply.summary) print(describeSummary(reply.summary));
      else note("Nothing has happened since you last looked.");
      if (dismiss) await post("/away/dismiss", {});
    });
}

function describeSummary(summary: AwaySummary): string {
  const groups = (["merged", "ready", "stuck"] as const).flatMap((kind) => {
    const { count, at_least, items } = summary[kind];
    if (count === 0) return [];
    return [
      `${count}${at_least ? "+" : ""} ${kind}`,
      ...items.map(({ id, title, why }) => `  #${id} ${brief(title)}${why ? ` (${why.toLowerCase()})` : ""}`),
      ...(count > items.length ? [`  and ${count - items.length} more`] : []),
    ];
  });
  const heading = summary.since ? `Since ${new Date(summary.since).toLocaleString()}:` : "So far:";
  return [
    heading,
    ...groups,
    ...(summary.cost.tokens || summary.cost.usd ? [describeCost(summary.cost)] : []),
  ].join("\n");
}
