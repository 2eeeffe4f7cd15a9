import { execa } from "execa";
import { program } from "./serve.ts";

/** Runs a command of the built program on a data folder, and gives its output and exit code. */
export function runOn(place: { dataDir: string; databaseUrl?: string; env?: object }, ...args: string[]) {
  return execa(process.execPath, [program, ...args, "--data", place.dataDir], {
    env: { DATABASE_URL: place.databaseUrl ?? "", ...place.env },
    reject: false,
  });
}
