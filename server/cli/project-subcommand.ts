import type { Command } from "commander";
import { findProject, type Project } from "../projects/projects.ts";
import type { Store } from "../store/store.ts";
import { dataOption, withStore } from "./data-option.ts";

export type ProjectOptions = { data: string; json?: boolean };

/** A subcommand whose first argument is a project. */
export function projectSubcommand(parent: Command, name: string, description: string): Command {
  return parent
    .command(name)
    .description(description)
    .argument("<project>", "the project's name or id")
    .addOption(dataOption())
    .option("--json", "print JSON");
}

export function withProject<Result>(
  name: string,
  { data }: ProjectOptions,
  work: (store: Store, project: Project) => Promise<Result>,
): Promise<Result> {
  return withStore(data, async (store) => work(store, await findProject(store, name)));
}
