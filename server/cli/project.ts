import { existsSync } from "node:fs";
import type { Command } from "commander";
import { commandLine } from "../auth/audit.ts";
import { describeBudget } from "../engine/usage.ts";
import { parseInput } from "../parse-input.ts";
import {
  changeProject,
  createProject,
  projectFields,
  projectView,
  removeProject,
} from "../projects/change-projects.ts";
import { accessOf } from "../projects/project-access.ts";
import { findProject, listProjects, type Project } from "../projects/projects.ts";
import { type Access, describeAccess } from "../settings/access.ts";
import { dataOption, parseFolder, withStore } from "./data-option.ts";
import { collect } from "./options.ts";
import { note, print, printJson, table } from "./output.ts";

type Options = {
  data: string;
  json?: boolean;
  name?: string;
  setup?: string;
  preview?: string;
  setupEveryTime?: boolean;
  earlyDrafts?: boolean;
  /** False with `--no-budget`. */
  budget?: boolean;
} & Partial<Record<"atOnce" | "usd" | "tokens" | "minutes", number>> &
  Partial<Record<"host" | "read" | "write" | "env", string[]>>;

export function define(command: Command): void {
  const subcommand = (name: string, description: string) =>
    command.command(name).description(description).addOption(dataOption()).option("--json", "print JSON");
  const withFields = (each: Command) =>
    each
      .option("--name <name>", "what to call it (default: the folder's name)")
      .option("--setup <command>", 'a shell command that prepares each new worktree; "" for none')
      .option("--setup-every-time", "run the set-up command when each flow run starts, never ahead of time")
      .option("--no-setup-every-time", "run the set-up command ahead of time (the default)")
      .option(
        "--preview <command>",
        'a shell command that serves the work, such as "npm run dev"; "" for none',
      )
      .option("--at-once <n>", "how many of its flow runs may work at once; 0 for no limit", Number)
      .option("--early-drafts", "let `ticket` open a draft pull request before it asks")
      .option("--no-early-drafts", "publish nothing before a person approves (the default)")
      .option("--usd <n>", "the daily budget in dollars", Number)
      .option("--tokens <n>", "the daily budget in tokens", Number)
      .option("--minutes <n>", "the daily budget in minutes of work", Number)
      .option(
        "--host <host>",
        'a host that steps may connect to; repeat it for more, or "" for none',
        collect,
      )
      .option("--read <path>", "a path that steps may read; repeat it for more", collect)
      .option("--write <path>", "a path that steps may change; repeat it for more", collect)
      .option(
        "--env <name>",
        "a variable to pass to steps even if it looks like a credential; repeat it for more",
        collect,
      );

  withFields(subcommand("add", "add a folder as a project"))
    .argument("<folder>", "the folder", parseFolder)
    .action(async (folder: string, options: Options) => {
      const fields = fieldsIn(options);
      report(
        "Added",
        await withStore(options.data, (store) => createProject(store, commandLine, folder, fields)),
        options,
      );
    });

  withFields(subcommand("set", "change a project; a new budget or list of grants replaces the old one"))
    .argument("<project>", "its name or id")
    .option("--no-budget", "remove the daily budget")
    .action(async (name: string, options: Options) => {
      const changed = await withStore(options.data, async (store) => {
        const project = await findProject(store, name);
        return changeProject(store, commandLine, project, fieldsIn(options, accessOf(project)));
      });
      report("Saved", changed, options);
    });

  subcommand("list", "list the projects").action(async ({ data, json }: Options) => {
    const items = (await withStore(data, listProjects)).map(projectView);
    if (json) return printJson({ items });
    if (items.length === 0) note('There are no projects yet. "needs-you project add FOLDER" adds one.');
    else print(table(items.map(rowOf)));
  });

  subcommand("remove", "remove a project; its files and its history stay")
    .argument("<project>", "its name or id")
    .action((name: string, options: Options) =>
      withStore(options.data, async (store) => {
        const project = await findProject(store, name);
        const paused = await removeProject(store, commandLine, project);
        report("Removed", project, options);
        for (const trigger of paused) note(`Paused ${trigger}.`);
      }),
    );
}

function rowOf({ name, path, budget, access }: ReturnType<typeof projectView>): string[] {
  const remarks = [
    budget && `(${describeBudget(budget)} a day)`,
    describeAccess(access) && `(access: ${describeAccess(access)})`,
    !existsSync(path) && "(the folder is missing)",
  ];
  return [name, path, remarks.filter(Boolean).join(" ")];
}

function fieldsIn(options: Options, old?: Access) {
  const { name, setup, preview, usd, tokens, minutes, host, read, write, env } = options;
  const lists = Object.entries({ hosts: host, read, write, env }).filter(([, values]) => values);
  const access = lists.length > 0 ? { ...old, ...Object.fromEntries(lists) } : undefined;
  const given = (usd ?? tokens ?? minutes) !== undefined;
  const budget = given ? { usd, tokens, minutes } : options.budget === false ? null : undefined;
  return parseInput(projectFields, {
    name,
    setup,
    preview,
    at_once: options.atOnce === 0 ? null : options.atOnce,
    setup_every_time: options.setupEveryTime,
    early_drafts: options.earlyDrafts,
    budget,
    access,
  });
}

function report(done: string, project: Project, { json }: Options): void {
  if (json) printJson(projectView(project));
  else print(`${done} ${project.name}: ${project.path}`);
}
