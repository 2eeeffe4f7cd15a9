import { execFileSync } from "node:child_process";
import { readlinkSync, statSync, utimesSync } from "node:fs";
import { basename } from "node:path";

/** An agent's process, and the device that it reads keys from. */
export type Terminal = { pid: number; device: string };

/** Linux notes a key press in a terminal's access time at most once in this many seconds. */
const ACCESS_TIME_STEP = 8;
const POLL_MS = 250;

/** The user's processes that have a terminal. */
function listTerminals(): (Terminal & { program: string })[] {
  const columns = ["pid", "tty", "comm"].flatMap((name) => ["-o", `${name}=`]);
  const list = execFileSync("ps", ["-U", String(process.getuid?.()), ...columns], { encoding: "utf8" });
  return [...list.matchAll(/^ *(\d+) +([^?\s]+) +(.+)$/gm)].map(([, pid, tty, program = ""]) => ({
    pid: Number(pid),
    device: `/dev/${tty}`,
    program,
  }));
}

export const terminalOf = (pid: number) => listTerminals().find((each) => each.pid === pid);

/** The terminal of this program that was typed in last, and if possible one in this folder. */
export function lastUsedTerminal(program: string, folder: string): Terminal | undefined {
  const all = listTerminals()
    .filter((each) => basename(each.program) === program)
    .sort((a, b) => (secondsAway(a) ?? Infinity) - (secondsAway(b) ?? Infinity));
  return all.find(({ pid }) => linkOf(pid, "cwd") === folder) ?? all[0];
}

export const programOf = (pid: number) =>
  linkOf(pid, "exe") ?? execFileSync("ps", ["-o", "comm=", "-p", String(pid)], { encoding: "utf8" }).trim();

export const argumentsOf = (pid: number) =>
  execFileSync("ps", ["-ww", "-o", "args=", "-p", String(pid)], { encoding: "utf8" })
    .trim()
    .split(" ");

/** Only Linux has these. */
function linkOf(pid: number, name: "cwd" | "exe"): string | undefined {
  try {
    return readlinkSync(`/proc/${pid}/${name}`);
  } catch {
    return undefined;
  }
}

const timesOf = ({ device }: Terminal) => statSync(device, { throwIfNoEntry: false });

export function isOpen(terminal: Terminal): boolean {
  try {
    return process.kill(terminal.pid, 0) && timesOf(terminal) !== undefined;
  } catch {
    return false;
  }
}

/** The time since the last key press, as `w` shows it. */
export function secondsAway(terminal: Terminal): number | undefined {
  const times = timesOf(terminal);
  return times && Math.max(0, Math.floor((Date.now() - times.atimeMs) / 1000));
}

/** A signal that aborts at the next key press, or with `signal`. */
export function untilKeyPress(terminal: Terminal, signal: AbortSignal): AbortSignal {
  const times = timesOf(terminal);
  const earlier = Date.now() / 1000 - ACCESS_TIME_STEP;
  try {
    // Otherwise a key that follows the last one closely would leave no trace.
    if (times && times.atimeMs / 1000 > earlier) utimesSync(terminal.device, earlier, times.mtime);
  } catch {
    // After `su`, the terminal is another user's.
  }
  const before = timesOf(terminal)?.atimeMs;
  const stop = new AbortController();
  const timer = setInterval(() => {
    if (!signal.aborted && timesOf(terminal)?.atimeMs === before) return;
    clearInterval(timer);
    stop.abort();
  }, POLL_MS);
  return AbortSignal.any([stop.signal, signal]);
}
