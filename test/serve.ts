import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { createInterface } from "node:readline";

export const program = join(import.meta.dirname, "../bin/needs-you.js");

export function runProgram(args: string[], env?: object) {
  return execFileSync(process.execPath, [program, ...args], {
    env: { ...process.env, ...env },
    encoding: "utf8",
  }).trim();
}

/** The built `needs-you serve`, as a process of its own. Resolves once it has printed its sign-in link. */
export async function spawnServe(
  args: string[],
  env?: object,
  { program: file = program, ...user }: { program?: string; uid?: number; gid?: number } = {},
) {
  const child = spawn(process.execPath, [file, "serve", ...args], {
    env: { NEEDS_YOU_LOG_LEVEL: "warn", ...process.env, ...env },
    stdio: ["ignore", "pipe", "inherit"],
    ...user,
  });
  const exited = once(child, "exit");
  async function stop(signal: NodeJS.Signals = "SIGTERM") {
    child.kill(signal);
    await exited;
  }
  let url = "";
  for await (const line of createInterface(child.stdout)) {
    url ||= /running at (\S+)/.exec(line)?.[1] ?? "";
    if (!line.includes("/api/auth/link/")) continue;
    child.stdout.resume();
    return { child, url, link: line.trim(), stop };
  }
  throw new Error("The server ended before it was ready. Has `npm run build` been run?");
}
