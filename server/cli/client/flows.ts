import type { Command } from "commander";
import type { Flow } from "../../flows/flow.ts";
import type { Problem } from "../../flows/yaml/problem.ts";
import { jsonOption, projectOption } from "../options.ts";
import { brief, note, print, printJson, table } from "../output.ts";
import { get } from "./api.ts";
import { chooseProject } from "./projects.ts";

type Listed = {
  name: string;
  scope: string;
  description: string | null;
  args: Flow["args"];
  errors: Problem[];
};

export const readFlows = (project?: string) => get<{ items: Listed[] }>("/flows", { project });

export function define(command: Command): void {
  command
    .addOption(projectOption())
    .addOption(jsonOption())
    .action(async ({ project: named, json }: { project?: string; json?: true }) => {
      const { project, where } = await chooseProject(named);
      const flows = await readFlows(project);
      if (json) return printJson(flows);
      if (where) note(`The flows${where}:`);
      print(table([["FLOW", "SCOPE", "ARGUMENTS", "DESCRIPTION"], ...flows.items.map(rowOf)]));
    });
}

function rowOf({ name, scope, description, args, errors: [error] }: Listed): string[] {
  const names = Object.entries(args).map(([key, { required }]) => (required ? key : `[${key}]`));
  const about = error ? `Broken at line ${error.line}: ${error.message}` : description;
  return [brief(name), scope, brief(names.join(" "), 50), brief(about, 100)];
}
