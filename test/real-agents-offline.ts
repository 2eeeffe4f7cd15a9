import { existsSync } from "node:fs";
import { networkInterfaces } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { execa } from "execa";
import { testCache as cache } from "./test-cache.ts";

const root = join(import.meta.dirname, "..");

export const agentsInstalled = process.platform === "linux" && existsSync(join(cache, "agents", "installed"));
export const notInstalled =
  "The real agents are not installed: run scripts/test-programs/agents.sh (Linux only).";

/** Whether this process is inside `runOffline`, the only place where a real agent may start. */
export const isOffline =
  process.env.TEST_OFFLINE === "1" && Object.keys(networkInterfaces()).every((name) => name === "lo");

/**
 * Runs a command in a network namespace that has loopback alone, with the real agents on its PATH and
 * none of the developer's keys in its environment. A test file that needs it runs itself again this way:
 *
 *     if (isOffline) test("…", theRealTest);
 *     else test("…", () => runOffline(["playwright", "test", import.meta.filename]));
 */
export async function runOffline(command: string[]): Promise<string> {
  const programs = [join(cache, "agents"), root].map((folder) => join(folder, "node_modules", ".bin"));
  const { HOME, PATH, CI, CHROMIUM_PATH } = process.env;
  const path = [dirname(process.execPath), ...programs, PATH].join(delimiter);
  const namespace = ["--dev-bind", "/", "/", "--unshare-net", "--die-with-parent"];
  const { failed, all } = await execa("bwrap", [...namespace, ...command], {
    cwd: root,
    all: true,
    reject: false,
    extendEnv: false,
    env: {
      HOME,
      PATH: path,
      CI,
      CHROMIUM_PATH,
      NO_COLOR: "1",
      NEEDS_YOU_TEST_CACHE: cache,
      TEST_OFFLINE: "1",
    },
  });
  if (failed) throw new Error(`${command.join(" ")} failed:\n${all}`);
  return all;
}
