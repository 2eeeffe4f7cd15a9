import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";

export function listProcesses(): { pid: number; parent: number; command: string }[] {
  return readdirSync("/proc").flatMap((pid) => {
    try {
      const stat = readFileSync(`/proc/${pid}/stat`, "utf8");
      const parent = Number(stat.slice(stat.lastIndexOf(")") + 2).split(" ")[1]);
      return {
        pid: Number(pid),
        parent,
        command: readFileSync(`/proc/${pid}/cmdline`, "utf8").replaceAll("\0", " "),
      };
    } catch {
      return [];
    }
  });
}

/** With a limit of one byte, each write of the process to a file fails, as on a full disk. `as` runs it as that user. */
export function limitFileSize(pid: number, bytes: 1 | "unlimited", as: string[] = []): void {
  const [program = "", ...args] = [...as, "prlimit", `--pid=${pid}`, `--fsize=${bytes}:`];
  const { error, stderr, status } = spawnSync(program, args, { encoding: "utf8", cwd: "/" });
  if (error || (status !== 0 && !stderr.includes("No such process"))) throw error ?? new Error(stderr);
}
