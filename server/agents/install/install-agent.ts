import { existsSync } from "node:fs";
import { mkdir, mkdtemp, rename, rm, writeFile } from "node:fs/promises";
import { delimiter, dirname, join } from "node:path";
import { execa } from "execa";
import { Refusal } from "../../errors.ts";
import type { KnownAgent } from "../known/known-agent.ts";
import { installedProgram, installFolder } from "./installed-program.ts";
import { probeAgent } from "./probe-agent.ts";

const INSTALL_MS = 15 * 60_000;

export type AgentPackage = Pick<KnownAgent, "name" | "npmPackage" | "version" | "command">;

const underWay = new Map<string, Promise<void>>();

/** Installs that exact version into the data folder. What was there stays until the new one has started and answered. */
export function installAgent(dataDir: string, agent: AgentPackage): Promise<void> {
  const folder = installFolder(dataDir, agent.name);
  const installing = underWay.get(folder) ?? install(folder, agent).finally(() => underWay.delete(folder));
  underWay.set(folder, installing);
  return installing;
}

async function install(folder: string, { npmPackage, version, command }: AgentPackage): Promise<void> {
  const failed = (why: string) =>
    new Refusal("unavailable", `${npmPackage}@${version} was not installed. ${why}`);
  await mkdir(dirname(folder), { recursive: true, mode: 0o700 });
  const staging = await mkdtemp(`${folder}.`);
  const fresh = join(staging, "new");
  try {
    await mkdir(fresh);
    // npm 12 runs no install script unless it is listed, and some packages are only a stub without theirs.
    const manifest = {
      private: true,
      dependencies: { [npmPackage]: version },
      allowScripts: { [npmPackage]: true },
    };
    await writeFile(join(fresh, "package.json"), JSON.stringify(manifest));
    const npm = await execa(
      "npm",
      ["install", "--prefix", fresh, "--no-audit", "--no-fund", "--loglevel=error"],
      {
        cwd: fresh,
        env: { PATH: [dirname(process.execPath), process.env.PATH].join(delimiter) },
        stdin: "ignore",
        timeout: INSTALL_MS,
        reject: false,
      },
    );
    if (npm.code === "ENOENT") throw failed("`npm` is not on the server's PATH.");
    if (npm.failed) throw failed(`npm said: ${(npm.stderr || npm.shortMessage || "").slice(0, 1500)}`);

    const [name, ...args] = command;
    const program = installedProgram(fresh, name);
    if (!program) throw failed(`It has no program \`${name}\`.`);
    const { problem } = await probeAgent([...program, ...args], {});
    if (problem) throw failed(problem);
    if (existsSync(folder)) await rename(folder, join(staging, "old"));
    await rename(fresh, folder);
  } finally {
    await rm(staging, { recursive: true, force: true });
  }
}
