import type { Command } from "commander";
import { Refusal } from "../../errors.ts";
import type { describeBases } from "../../projects/bases.ts";
import { counted } from "../../text/counted.ts";
import { jsonOption, projectOption } from "../options.ts";
import { brief, note, print, printJson } from "../output.ts";
import { get } from "./api.ts";
import { chooseProject, readProjects } from "./projects.ts";

export function define(command: Command): void {
  command
    .addOption(projectOption())
    .addOption(jsonOption())
    .action(async ({ project: named, json }: { project?: string; json?: true }) => {
      const { project, where } = await chooseProject(named);
      const projects = await readProjects();
      const found =
        projects.find(({ name }) => name === project) ?? projects.find(({ id }) => String(id) === project);
      if (!found)
        throw new Refusal(
          "not_found",
          `Name a project with --project: ${projects.map(({ name }) => name).join(", ")}.`,
        );
      const bases = await get<Awaited<ReturnType<typeof describeBases>>>(`/projects/${found.id}/branches`);
      if (json) return printJson(bases);
      if (!bases?.branches)
        return note(`There are no branches${where}: that needs a git repository with a commit.`);
      print(
        bases.branches.map((name) => `${name === bases.current ? "*" : " "} ${brief(name, 200)}`).join("\n"),
      );
      const { count } = bases.uncommitted;
      if (count > 0) note(`A flow run leaves out the uncommitted changes to ${counted(count, "path")}.`);
    });
}
