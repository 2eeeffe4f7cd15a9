import { basename, dirname, parse, resolve } from "node:path";
import type { Command } from "commander";
import { listFlows } from "../flows/catalog.ts";
import { namesOtherFlows, type Surroundings, warningsIn } from "../flows/check/check-outside-names.ts";
import type { Flow } from "../flows/flow.ts";
import { readFlowFile, unreadFile } from "../flows/flow-file.ts";
import { FLOW_NAME, FLOW_NAME_RULE } from "../flows/flow-name.ts";
import { formatProblem } from "../flows/yaml/problem.ts";
import { counted } from "../text/counted.ts";
import { dataOption } from "./data-option.ts";
import { note, print } from "./output.ts";

export function define(command: Command): void {
  command
    .argument("<file...>", "the flow files")
    .addOption(dataOption())
    .action((paths: string[], { data }: { data: string }) => {
      const files = paths.map((path) => ({ path, ...parse(resolve(path)), ...readFlowFile(path) }));
      const catalogs = new Map<string, Surroundings>();
      for (const file of files) {
        const { path, dir, name } = file;
        const misnamed = isFlowsFolder(dir) && !FLOW_NAME.test(name);
        const errors = [
          ...(misnamed ? unreadFile(`rename the file: ${FLOW_NAME_RULE}`).errors : []),
          ...file.errors,
        ];
        for (const error of errors) print(formatProblem(path, error));
        if (errors.length > 0) process.exitCode = 1;

        const hasChildren = namesOtherFlows(file.flow);
        if (hasChildren && !catalogs.has(dir)) catalogs.set(dir, surroundingsOf(dir, data, files));
        const around = catalogs.get(dir);
        for (const warning of around ? warningsIn(around, file.source, file) : file.warnings) {
          note(formatProblem(path, { ...warning, message: `warning: ${warning.message}` }));
        }
      }
      if (!process.exitCode && process.stderr.isTTY) note(`No errors in ${counted(files.length, "file")}.`);
    });
}

/** Only there is a file's name that of its flow. */
const isFlowsFolder = (dir: string) => basename(dir) === "flows";

/** The catalog of the project that the folder is in, or else of the current one, and the files being checked. */
function surroundingsOf(
  dir: string,
  dataDir: string,
  files: { name: string; flow: Flow | null }[],
): Surroundings {
  const inProject = isFlowsFolder(dir) && basename(dirname(dir)) === ".needs-you";
  const projectDir = inProject ? resolve(dir, "../..") : process.cwd();
  const catalog = listFlows({
    projectDir,
    dataDir: isFlowsFolder(dir) && !inProject ? dirname(dir) : dataDir,
  });
  const known = [...catalog.filter(({ overridden_by }) => !overridden_by), ...files];
  return { flows: new Map(known.map(({ name, flow }) => [name, flow])), complete: isFlowsFolder(dir) };
}
