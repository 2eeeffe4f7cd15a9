import { type Command, Option } from "commander";
import { statuses } from "../../engine/state.ts";
import type { FlowRunSummary } from "../../flow-runs/views.ts";
import { jsonOption, parseWhole } from "../options.ts";
import { brief, note, print, printJson, table } from "../output.ts";
import { get } from "./api.ts";
import { readProjects } from "./projects.ts";

type Options = {
  status?: string;
  flow?: string;
  project?: string;
  limit?: number;
  cursor?: string;
  json?: true;
};

export function define(command: Command): void {
  command
    .addOption(new Option("--status <status>", "only those with this status").choices(statuses))
    .option("--flow <name>", "only those of this flow")
    .option("--project <name>", "only those of this project")
    .option("--limit <n>", "how many (default: 50)", parseWhole)
    .option("--cursor <cursor>", "continue where an earlier list ended")
    .addOption(jsonOption())
    .action(async ({ json, ...filter }: Options) => {
      const page = await get<{ items: FlowRunSummary[]; next_cursor: string | null }>("/flow-runs", filter);
      if (json) return printJson(page);
      if (page.items.length === 0) return note("There are no such flow runs.");
      const names = new Map((await readProjects()).map(({ id, name }) => [id, name]));
      const rows = [
        ["ID", "PROJECT", "FLOW", "STATUS", "STEP", "NEEDS YOU", "TITLE"],
        ...page.items.map((each) => rowOf(each, names)),
      ];
      print(table(names.size > 1 ? rows : rows.map(([id = "", , ...rest]) => [id, ...rest])));
      if (page.next_cursor) note(`There are more: add --cursor ${page.next_cursor}`);
    });
}

function rowOf(flowRun: FlowRunSummary, projects: Map<number, string>): string[] {
  const { id, project_id, flow, status, lane, step, needs_you } = flowRun;
  const state = lane === "queued" ? `${status} (queued)` : status;
  return [
    String(id),
    projects.get(project_id) ?? "",
    flow,
    state,
    step,
    brief(needs_you?.question ?? ""),
    brief(flowRun.title, 50),
  ];
}
