import type { Command } from "commander";
import { commandLine } from "../auth/audit.ts";
import { findProject } from "../projects/projects.ts";
import { describeClean } from "../text/describe-clean.ts";
import { formatBytes } from "../text/format-bytes.ts";
import { clean, type DiskUse, diskUse } from "../upkeep/disk.ts";
import { dataOption, withStore } from "./data-option.ts";
import { print, printJson, table } from "./output.ts";

type Options = { data: string; project?: string; list?: true; json?: true };

export function define(command: Command): void {
  command
    .addOption(dataOption())
    .option("--project <name>", "only this project")
    .option("--list", "print what each project takes, and remove nothing")
    .option("--json", "print JSON")
    .action(({ data, project, list, json }: Options) =>
      withStore(data, async (store) => {
        const only = project === undefined ? undefined : await findProject(store, project);
        if (list) {
          const use = await diskUse(store, only);
          return json ? printJson(use) : print(tableOf(use));
        }
        const cleaned = await clean(store, commandLine, only);
        return json ? printJson(cleaned) : print(describeClean(cleaned));
      }),
    );
}

function tableOf({ items }: DiskUse): string {
  const rows = items.map(
    ({ project, bytes, open_worktrees, ended_worktrees, spare_worktrees, snapshots, caches }) => [
      project,
      ...[{ bytes }, open_worktrees, ended_worktrees, spare_worktrees, snapshots, caches].map((part) =>
        formatBytes(part.bytes),
      ),
    ],
  );
  return table([["PROJECT", "TOTAL", "OPEN", "ENDED", "SPARES", "SNAPSHOTS", "CACHES"], ...rows]);
}
