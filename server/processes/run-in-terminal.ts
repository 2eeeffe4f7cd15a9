import { execa } from "execa";
import { join, quote } from "shlex";
import type { Boundary } from "./boundary.ts";
import { confine } from "./confine.ts";
import { searchPath } from "./environment.ts";
import { findProgram } from "./start-process.ts";

/** Runs a program inside a boundary, on the user's terminal. Returns its exit code. */
export async function runInTerminal(
  boundary: Boundary,
  [name = "", ...args]: string[],
  cwd: string,
): Promise<number> {
  const path = findProgram(name, cwd, boundary.variables.PATH ?? searchPath());
  const { prefix, env, release } = await confine(boundary, { path, cwd, env: undefined });
  const command = [...prefix, path, ...args];
  const { isTTY } = process.stdin;
  const [first = path, ...rest] = isTTY ? onOwnTerminal(command, env.SHELL) : command;
  const variables = { ...env, PWD: cwd, ...(isTTY && { SHELL: "/bin/sh" }) };
  // Without a terminal of its own, it gets a new session, and so none at all.
  const options = {
    cwd,
    env: variables,
    extendEnv: false,
    stdio: "inherit",
    reject: false,
    detached: !isTTY,
  } as const;
  const child = execa(isTTY ? findProgram(first, cwd, searchPath()) : first, rest, options);
  const stop = () => child.kill();
  for (const signal of signals) process.on(signal, stop);
  try {
    return (await child).exitCode ?? 1;
  } finally {
    for (const signal of signals) process.off(signal, stop);
    release();
  }
}

const signals = ["SIGINT", "SIGTERM", "SIGHUP"];

/** A process can type into its terminal, for the user's shell to run later. So `script` gives it another one. */
function onOwnTerminal(command: string[], shell = "/bin/sh"): string[] {
  if (process.platform === "darwin") return ["script", "-q", "/dev/null", ...command];
  return ["script", "-qec", `SHELL=${quote(shell)} exec ${join(command)}`, "/dev/null"];
}
