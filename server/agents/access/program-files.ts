import { isAbsolute } from "node:path";
import { isFile, isWithin } from "../../processes/paths.ts";
import { programPaths } from "../../processes/toolchains.ts";

/** What must be readable for a command to run: the files that it names, and their installations. */
export function programFiles(command: string[], cwd: string, home: string): string[] {
  return command
    .filter((word) => isAbsolute(word) && !isWithin(home, word) && !isWithin(word, cwd))
    .flatMap((path) => (isFile(path) ? programPaths(path) : path));
}
