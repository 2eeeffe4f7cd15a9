import { execFileSync } from "node:child_process";
import { randomInt } from "node:crypto";

/** A sleep that can be found in the process table by its length, whatever namespace it is in. */
export function sleeper() {
  const command = `sleep 1000.${randomInt(1e9)}`;
  const alive = () =>
    execFileSync("ps", ["-eo", "args"], { encoding: "utf8" })
      .split("\n")
      .filter((line) => line === command).length;
  return { command, alive };
}
