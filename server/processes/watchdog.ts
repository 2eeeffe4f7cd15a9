import { spawn } from "node:child_process";
import type { Socket } from "node:net";
import { markName } from "./process-tree.ts";
import { scratchRoot } from "./scratch.ts";

// One idle shell for the whole server. Its input closes when the server dies, however it dies.
const script = `
trap '' INT TERM HUP
while read -r line; do groups=$line; done
marked() {
  if [ -d /proc/self ]; then grep -lsa "$1=" /proc/[0-9]*/environ | cut -d/ -f3
  else ps -xEww -o pid=,command= | awk -v name="$1" 'index($0, name "=") { print $1 }'; fi
}
for group in $groups; do kill -KILL "-$group"; done
for round in 1 2 3 4 5 6 7 8 9 10; do
  pids=$(marked "$1")
  [ -n "$pids" ] || break
  # The server may have died before it could report the newest group.
  for pid in $pids; do kill -KILL "-$pid" "$pid"; done
done
chmod -R u+rwX "$2"; rm -rf "$2"
`;

const groups = new Set<number>();
let input: Socket | undefined;

/** Has a process group, and every marked process, killed if the server dies. Returns the undo. */
export function watchGroup(group: number): () => void {
  groups.add(group);
  report();
  return () => {
    groups.delete(group);
    report();
  };
}

/** Called before a process starts, so that there is no moment in which nothing watches it. */
export function ensureWatchdog(): Socket {
  input ??= startWatchdog();
  return input;
}

function report(): void {
  ensureWatchdog().write(`${[...groups].join(" ")}\n`);
}

function startWatchdog(): Socket {
  const watchdog = spawn("/bin/sh", ["-c", script, "needs-you-watchdog", markName, scratchRoot], {
    cwd: "/",
    env: { PATH: `/usr/bin:/bin:${process.env.PATH}`, NODE_ENV: "production" },
    detached: true,
    stdio: ["pipe", "ignore", "ignore"],
  });
  const forget = () => {
    input = undefined;
  };
  watchdog.on("error", forget).on("exit", forget).unref();
  return (watchdog.stdin as Socket).on("error", () => {}).unref();
}
