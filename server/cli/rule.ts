import type { Command } from "commander";
import { commandLine } from "../auth/audit.ts";
import { describeRules } from "../engine/permission.ts";
import { listRules, removeRule } from "../projects/rules.ts";
import { counted } from "../text/counted.ts";
import { parseWhole } from "./client/options.ts";
import { type ProjectOptions, projectSubcommand, withProject } from "./project-subcommand.ts";
import { note, print, printJson, table } from "./terminal.ts";

export function define(command: Command): void {
  projectSubcommand(command, "list", 'list a project\'s "Allow always" rules').action(
    async (project: string, options: ProjectOptions) => {
      const items = await withProject(project, options, listRules);
      const rows = items.map((rule) => [
        String(rule.id),
        rule.kind,
        rule.value,
        rule.made_by,
        counted(rule.uses, "use"),
      ]);
      if (options.json) printJson({ items });
      else if (items.length === 0)
        note('This project has no rules. "needs-you allow ID --always" makes one.');
      else print(table(rows));
    },
  );

  projectSubcommand(command, "remove", "remove a rule")
    .argument("<rule>", "its id", parseWhole)
    .action(async (project: string, id: number, options: ProjectOptions) => {
      const removed = await withProject(project, options, (store, found) =>
        removeRule(store, commandLine, found, id),
      );
      if (options.json) printJson(removed);
      else print(`Removed the rule for ${describeRules([removed])}.`);
    });
}
