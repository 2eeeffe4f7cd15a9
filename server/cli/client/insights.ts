import type { Command } from "commander";
import { quote } from "shlex";
import type { readInsights } from "../../improve/insights.ts";
import { counted } from "../../text/counted.ts";
import { jsonOption, parseWhole, projectOption } from "../options.ts";
import { indent, print, printJson, table } from "../output.ts";
import { get } from "./api.ts";
import { chooseProject } from "./projects.ts";

type Insights = Awaited<ReturnType<typeof readInsights>>;

export function define(command: Command): void {
  command
    .argument("<flow>", "the flow's name")
    .addOption(projectOption())
    .option("--limit <n>", "how many ended flow runs to read (default: 10)", parseWhole)
    .addOption(jsonOption())
    .action(async (flow: string, options: { project?: string; limit?: number; json?: true }) => {
      const { project } = await chooseProject(options.project);
      const path = `/flows/${encodeURIComponent(flow)}/insights`;
      const insights = await get<Insights>(path, { project, limit: options.limit });
      if (options.json) return printJson(insights);
      print([perMerge(insights), needless(insights), ranking(insights)].filter(Boolean).join("\n\n"));
    });
}

function perMerge({ merged }: Insights): string {
  if (!merged) return "No change of this flow has been merged yet.";
  return table([
    ["DAY", "MERGED", "CARDS EACH", "MINUTES WAITING EACH"],
    ...[...merged.days, { ...merged, day: "all" }].map((row) =>
      [row.day, row.merges, row.cards_per_merge, row.waiting_minutes_per_merge].map(String),
    ),
  ]);
}

function needless({ needless_card: card }: Insights): string {
  if (!card) return "";
  const commands = (card.rules ?? []).map(
    ({ kind, value }) => `needs-you rule add ${card.project_id} ${kind} ${quote(value)}`,
  );
  return [
    `The commonest needless card, ${card.count} of ${counted(card.of, "card")}:`,
    `${card.what}. ${card.fix}`,
    ...(card.edit ? [card.edit] : commands).map(indent),
  ].join("\n");
}

function ranking({ message, steps }: Insights): string {
  const rows = steps.map(({ step, signal, leverage }) => [step, signal, leverage.toFixed(3)]);
  return message ?? table([["STEP", "SIGNAL", "LEVERAGE"], ...rows]);
}
