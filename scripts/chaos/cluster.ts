import { execFile } from "node:child_process";
import { globSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { promisify } from "node:util";
import { freePort } from "../../server/processes/network/free-port.ts";
import { limitFileSize, listProcesses } from "./system.ts";

// PostgreSQL refuses to run as root.
const asOwner = process.getuid?.() === 0 ? ["runuser", "-u", "postgres", "--"] : [];
const bin = globSync("/usr/lib/postgresql/*/bin").sort().at(-1) ?? "";

async function run(...command: string[]): Promise<string> {
  const [program = "", ...args] = [...asOwner, ...command];
  return (await promisify(execFile)(program, args, { cwd: "/" })).stdout.trim();
}

/** A PostgreSQL cluster of this run's own, on loopback, with fsync on. */
export async function startCluster() {
  const folder = await run("mktemp", "-d", "/tmp/needs-you-postgres.XXXXXX");
  const data = join(folder, "data");
  const port = await freePort();
  const control = (...args: string[]) => run(join(bin, "pg_ctl"), "-D", data, "-s", ...args);
  const options = `-h 127.0.0.1 -p ${port} -k ${folder} -c max_connections=200`;
  const start = () => control("-l", join(folder, "log"), "-o", options, "start");
  const stop = (mode: string) => control("-m", mode, "stop").catch(() => {});
  async function restart(mode: "fast" | "immediate") {
    await stop(mode);
    // The last one's backends may still be on their way out.
    await start().catch(() => setTimeout(2000).then(start));
  }

  await run(
    join(bin, "initdb"),
    "-D",
    data,
    "-U",
    "postgres",
    "-A",
    "trust",
    "-E",
    "UTF8",
    "--no-locale",
    "--no-sync",
  );
  await start();
  return {
    port,
    urlAt: (at: number) => `postgres://postgres@127.0.0.1:${at}/postgres`,
    restart,
    /** PostgreSQL gives up when it cannot write its log, and is started again once there is room. */
    async fillDisk(ms: number) {
      const main = Number.parseInt(readFileSync(join(data, "postmaster.pid"), "utf8"), 10);
      for (const { pid, parent } of listProcesses())
        if (pid === main || parent === main) limitFileSize(pid, 1, asOwner);
      await setTimeout(ms);
      await restart("immediate");
    },
    async close() {
      await stop("immediate");
      rmSync(folder, { recursive: true, force: true });
    },
  };
}
