import { text } from "node:stream/consumers";
import type { Command } from "commander";
import { commandLine } from "../auth/audit.ts";
import { Refusal } from "../errors.ts";
import { parseInput } from "../parse-input.ts";
import { listSecrets, removeSecret, secretFields, setSecret } from "../secrets/project-secrets.ts";
import { note, print, printJson, table } from "./output.ts";
import { type ProjectOptions, projectSubcommand, withProject } from "./project-subcommand.ts";

export function define(command: Command): void {
  projectSubcommand(command, "set", "set a secret to the value on standard input")
    .argument("<name>", "the variable that steps get")
    .action(async (project: string, name: string, options: ProjectOptions) => {
      // An argument would be in the shell's history and in the list of processes, and typed text on the screen.
      if (process.stdin.isTTY)
        throw new Refusal("invalid", `Pipe the value in: needs-you secret set ${project} ${name} < FILE`);
      const secret = parseInput(secretFields, {
        name,
        value: (await text(process.stdin)).replace(/\r?\n$/, ""),
      });
      const saved = await withProject(project, options, (store, found) =>
        setSecret(store, commandLine, found, secret),
      );
      if (options.json) printJson(saved);
      else print(`Saved ${name}.`);
    });

  projectSubcommand(command, "list", "list the names of a project's secrets").action(
    async (project: string, options: ProjectOptions) => {
      const items = await withProject(project, options, listSecrets);
      if (options.json) printJson({ items });
      else if (items.length === 0) note("This project has no secrets.");
      else print(table(items.map(({ name, set_by, set_at }) => [name, set_by, set_at])));
    },
  );

  projectSubcommand(command, "remove", "remove a secret")
    .argument("<name>", "its name")
    .action(async (project: string, name: string, options: ProjectOptions) => {
      const removed = await withProject(project, options, (store, found) =>
        removeSecret(store, commandLine, found, name),
      );
      if (options.json) printJson(removed);
      else print(`Removed ${name}.`);
    });
}
