import { Argument, type Command } from "commander";
import { checkRule } from "../agents/permissions/rules-for.ts";
import { commandLine } from "../auth/audit.ts";
import { describeRules, type Rule, ruleKinds } from "../engine/permission.ts";
import { addRule, listRules, removeRule } from "../projects/rules.ts";
import { counted } from "../text/counted.ts";
import { parseWhole } from "./options.ts";
import { note, print, printJson, table } from "./output.ts";
import { type ProjectOptions, projectSubcommand, withProject } from "./project-subcommand.ts";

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

  projectSubcommand(command, "add", "add a rule")
    .addArgument(new Argument("<kind>").choices(ruleKinds))
    .argument("<value>", "a command's first words, a tool's name, or a host")
    .action(async (project: string, kind: Rule["kind"], value: string, options: ProjectOptions) => {
      const rule = checkRule({ kind, value });
      const added = await withProject(project, options, (store, found) =>
        addRule(store, commandLine, found, rule),
      );
      if (options.json) printJson(added);
      else print(`Added a rule for ${describeRules([added])}.`);
    });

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
