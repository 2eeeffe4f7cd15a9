import { existsSync } from "node:fs";
import { mkdir, mkdtemp, readdir, readFile, realpath, rename, rm, writeFile } from "node:fs/promises";
import { basename, delimiter, dirname, join } from "node:path";
import { execa } from "execa";
import { z } from "zod";
import { messageOf, Refusal } from "../../errors.ts";
import { type Boundary, boundaryOf, widen } from "../../processes/boundary.ts";
import { isWithin, realPath } from "../../processes/paths.ts";
import { runCommand } from "../../processes/run-command.ts";
import { findSandbox } from "../../processes/sandbox.ts";
import type { DataFolder } from "../../settings/settings.ts";
import { sharedCalls } from "../../shared-calls.ts";
import { Mask } from "../../text/mask.ts";
import { knownAgents } from "../known/known-agents.ts";
import type { AgentPackage } from "../registry/registry-agents.ts";
import { type InstallRecord, installedProgram, installFolder, RECORD_FILE } from "./installed-program.ts";
import { type Probe, probeAgent } from "./probe-agent.ts";
import { signInMethod } from "./sign-in-methods.ts";

const INSTALL_MS = 15 * 60_000;

const shareInstall = sharedCalls<InstallRecord>();

/** Installs an agent into the data folder. What was there stays until the new one has started and answered. */
export function installAgent(setup: DataFolder, agent: AgentPackage): Promise<InstallRecord> {
  const folder = installFolder(setup.dataDir, agent.name);
  return shareInstall(folder, () => install(setup, folder, agent));
}

async function install(setup: DataFolder, folder: string, agent: AgentPackage): Promise<InstallRecord> {
  await mkdir(dirname(folder), { recursive: true, mode: 0o700 });
  const staging = await realpath(await mkdtemp(`${folder}.`));
  const fresh = join(staging, "new");
  try {
    await download(fresh, agent);
    const record = await checkInstall(boundaryFor(setup, agent), fresh, agent);
    await writeFile(join(fresh, RECORD_FILE), JSON.stringify(record));
    if (existsSync(folder)) await rename(folder, join(staging, "old"));
    await rename(fresh, folder);
    return record;
  } catch (error) {
    const what = `${agent.npmPackage}@${agent.version}`;
    throw new Refusal("unavailable", `${what} was not installed. ${messageOf(error)}`);
  } finally {
    await rm(staging, { recursive: true, force: true });
  }
}

/** A package gets none of the steps' grants. It gets a sandbox wherever there is one. */
function boundaryFor(setup: DataFolder, agent: AgentPackage): Boundary {
  const { env } = agent;
  const sandbox = isBuiltIn(agent) || setup.settings().sandbox === "off" ? "optional" : "required";
  const variables = { ...env, PATH: pathWithOurNode() };
  return { ...boundaryOf(setup, { variables }), sandbox, read: [], write: [], env: [], hosts: [] };
}

const isBuiltIn = ({ name }: AgentPackage) => knownAgents.some((known) => known.name === name);

const pathWithOurNode = () => [dirname(process.execPath), process.env.PATH].join(delimiter);

/** Runs none of the package's code. A dependency from git would run its `prepare` script, so git is turned off. */
async function download(folder: string, { npmPackage, version }: AgentPackage): Promise<void> {
  // npm 12 rebuilds only the packages that are listed.
  const manifest = { dependencies: { [npmPackage]: version }, allowScripts: { [npmPackage]: true } };
  await mkdir(folder);
  await writeFile(join(folder, "package.json"), JSON.stringify({ private: true, ...manifest }));
  const flags = ["--ignore-scripts", "--git=false", "--no-audit", "--no-fund", "--loglevel=error"];
  const npm = await execa("npm", ["install", "--prefix", folder, ...flags], {
    cwd: folder,
    env: { PATH: pathWithOurNode() },
    stdin: "ignore",
    timeout: INSTALL_MS,
    reject: false,
  });
  if (npm.code === "ENOENT") throw new Error("`npm` is not on the server's PATH.");
  if (npm.failed) throw new Error(`npm said: ${(npm.stderr || npm.shortMessage || "").slice(0, 1500)}`);
}

const packageManifest = z.object({
  version: z.string(),
  bin: z.record(z.string(), z.string()).catch({}),
});

/** Starts the agent. Install scripts run only if it does not answer without them. */
async function checkInstall(boundary: Boundary, folder: string, agent: AgentPackage): Promise<InstallRecord> {
  const { label, npmPackage, args, env } = agent;
  const modules = join(folder, "node_modules");
  const manifest = await readFile(join(modules, npmPackage, "package.json"), "utf8");
  const { version, bin } = packageManifest.parse(JSON.parse(manifest));
  const ownName = basename(npmPackage);
  const program = agent.program ?? (ownName in bin ? ownName : basename(Object.keys(bin)[0] ?? ownName));
  async function probe(): Promise<Probe> {
    const command = installedProgram(folder, program);
    if (!command) return { problem: `It has no program \`${program}\`.` };
    return probeAgent(boundary, [...command, ...args]);
  }
  let { problem, methods } = await probe();
  if (problem) {
    if (!isBuiltIn(agent) && "problem" in (await findSandbox()))
      throw new Error(`${problem}\nIts install scripts were not run, because there is no sandbox.`);
    await runInstallScripts(widen(boundary, { readOnly: [folder], write: [modules] }), folder);
    ({ problem, methods } = await probe());
  }
  if (problem) throw new Error(problem);
  const signInMethods = z.array(signInMethod).parse(methods);
  return { label, npmPackage, version, program, args, env, signInMethods };
}

async function runInstallScripts(boundary: Boundary, folder: string): Promise<void> {
  const options = { cwd: folder, mask: new Mask([]), onOutput() {}, signal: AbortSignal.timeout(INSTALL_MS) };
  const { error } = await runCommand(boundary, "npm rebuild --loglevel=error", options);
  if (error) throw new Error(`Its install scripts failed: ${error.slice(-1500)}`);
  // A link that leads out of the folder would have its target shown in the agent's sandbox.
  for (const entry of await readdir(folder, { recursive: true, withFileTypes: true })) {
    const path = join(entry.parentPath, entry.name);
    if (entry.isSymbolicLink() && !isWithin(realPath(path) ?? "", folder)) await rm(path, { force: true });
  }
}
