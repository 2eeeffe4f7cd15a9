import { spawn, spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { Refusal } from "../errors.ts";

export const nodeIsTooOld = Number.parseInt(process.versions.node, 10) < 24;
export const stopSignals = ["SIGTERM", "SIGINT", "SIGHUP"] as const;

const launchedMark = "NEEDS_YOU_LAUNCHED";

/** Runs this same command on the Node that is installed with the package, and ends as that ends. */
export function relaunch(): void {
  const child = spawn(installedNode(), process.argv.slice(1), {
    stdio: ["inherit", "inherit", "inherit", "ipc"],
    env: { ...process.env, [launchedMark]: "1" },
  });
  for (const signal of stopSignals) process.on(signal, () => child.kill(signal));
  child.on("exit", (code, signal) => {
    if (signal) process.removeAllListeners(signal).kill(process.pid, signal);
    process.exit(code ?? 1);
  });
}

/** A launcher cannot pass SIGKILL on, but its channel closes however it dies. */
export function dieWithLauncher(): void {
  if (!process.env[launchedMark]) return;
  delete process.env[launchedMark];
  const die = () => process.kill(process.pid, "SIGKILL");
  if (!process.connected) die();
  process.on("disconnect", die).channel?.unref();
}

function installedNode(): string {
  const folder = createRequire(import.meta.url)
    .resolve.paths("node")
    ?.map((modules) => join(modules, "node"))
    .find((path) => existsSync(path));
  if (folder) {
    const program = join(folder, "bin", "node");
    if (!existsSync(program)) {
      // The package fetches its program in an install script, which npm may have skipped.
      console.error("needs-you: fetching Node 24 from your npm registry, this once…");
      spawnSync(process.execPath, ["installArchSpecificPackage.js"], {
        cwd: folder,
        stdio: ["ignore", 2, 2],
      });
    }
    if (existsSync(program)) return program;
  }
  throw new Refusal(
    "unavailable",
    `This command needs Node 24 or later, and this is Node ${process.versions.node}. Install a newer Node, or install Needs You again and allow the install script of its "node" dependency.`,
  );
}
