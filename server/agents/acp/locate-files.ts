import { isAbsolute, join } from "node:path";
import { isFile } from "../../processes/paths.ts";

/** Resolves each relative path in a command against the first of these folders that has the file. */
export function locateFiles(command: string[], folders: string[]): string[] {
  return command.map((word, index) => {
    // As in a shell, a program with no slash is on the PATH. A plain word after it is more likely a subcommand.
    const isPath = index === 0 ? word.includes("/") : /^(?!-).*[./]/.test(word);
    if (!isPath || isAbsolute(word)) return word;
    return folders.map((folder) => join(folder, word)).find(isFile) ?? word;
  });
}
