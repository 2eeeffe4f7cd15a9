import type { Command } from "commander";
import { readFlowFile } from "../flows/flow-file.ts";
import { formatProblem } from "../flows/problem.ts";

export function define(command: Command): void {
  command.argument("<file...>", "the flow files").action((files: string[]) => {
    for (const file of files) {
      const { errors, warnings } = readFlowFile(file);
      for (const error of errors) console.log(formatProblem(file, error));
      for (const warning of warnings) {
        console.error(formatProblem(file, { ...warning, message: `warning: ${warning.message}` }));
      }
      if (errors.length > 0) process.exitCode = 1;
    }
  });
}
