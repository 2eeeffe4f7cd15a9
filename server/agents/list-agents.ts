import { basename, isAbsolute } from "node:path";
import which from "which";
import { Refusal } from "../errors.ts";
import { programPath } from "../package-files.ts";
import type { Access } from "../settings/access.ts";
import type { DataFolder, Price, Settings } from "../settings/settings.ts";
import {
  type InstallRecord,
  installedAgents,
  installedProgram,
  installFolder,
} from "./install/installed-program.ts";
import type { AgentTraits, KnownAgent } from "./known/known-agent.ts";
import { knownAgents } from "./known/known-agents.ts";
import { registryAgents } from "./registry/registry-agents.ts";
import { testedAgents } from "./registry/tested-agents.ts";

export type ProgramAgent = {
  kind: "known" | "installed" | "configured" | "demo";
  name: string;
  label: string;
  command: string[];
  env: Record<string, string>;
  known?: KnownAgent;
  /** Of an agent from the registry. */
  installed?: InstallRecord;
  traits?: AgentTraits;
  access?: Access;
  price?: Price;
  costTotal: "session" | "process" | "turn";
};

export type ModelAgent = { kind: "model"; name: string; label: string; endpoint: Settings["models"][string] };

export type Agent = ProgramAgent | ModelAgent;

/** Every name that a flow can use, installed or not, with those in the settings first. */
export function listAgents(setup: DataFolder): Agent[] {
  const settings = setup.settings();
  const installed = installedAgents(setup.dataDir);
  const builtIn = knownAgents.map((known) => known.name);
  const names = new Set([...Object.keys(settings.agents), ...builtIn, ...installed.keys()]);
  const all: Agent[] = [
    ...[...names].map((name) =>
      programAgent(setup.dataDir, name, installed.get(name.toLowerCase()), settings.agents[name]),
    ),
    ...Object.entries(settings.models).map(
      ([name, endpoint]): Agent => ({ kind: "model", name, label: `${name} (${endpoint.model})`, endpoint }),
    ),
    {
      kind: "demo",
      name: "demo",
      label: "Demo (scripted, no model)",
      command: [process.execPath, programPath("demo/demo-agent")],
      env: {},
      costTotal: "session",
    },
  ];
  return all.filter((agent) => named(all, agent.name) === agent);
}

function programAgent(
  dataDir: string,
  name: string,
  installed: InstallRecord | undefined,
  entry: Settings["agents"][string] = {},
): ProgramAgent {
  // A known agent needs its variables under any name, or it might not ask before it acts.
  const runs = (known: KnownAgent) =>
    entry.command?.some((word) => [known.command[0], known.npmPackage].includes(programName(word)));
  const known = knownAgents.find(runs) ?? knownAgents.find((each) => each.name === name.toLowerCase());
  const env = { ...entry.env, ...known?.env?.({ ...process.env, ...entry.env }) };
  const common = {
    name,
    env,
    known,
    access: entry.access,
    price: entry.price,
    costTotal: entry.cost_total ?? "session",
  };
  if (known && !entry.command) {
    return {
      ...common,
      kind: "known",
      label: known.label,
      command: [...programOf(dataDir, known), ...known.command.slice(1)],
    };
  }
  if (installed && !entry.command) {
    const { label, program, args } = installed;
    const start = installedProgram(installFolder(dataDir, name.toLowerCase()), program);
    const command = start ? [...start, ...args] : [];
    const { traits } = testedAgents[name.toLowerCase()] ?? {};
    const all = { ...installed.env, ...env, ...traits?.env?.({ ...process.env, ...env }) };
    return { ...common, kind: "installed", label, installed, traits, command, env: all };
  }
  return { ...common, kind: "configured", label: name, command: entry.command ?? [] };
}

/** The version in the data folder comes before any on the PATH. */
export function programOf(dataDir: string, { name, command: [program] }: KnownAgent): string[] {
  return installedProgram(installFolder(dataDir, name), program) ?? [program];
}

function programName(word: string): string {
  return isAbsolute(word) ? basename(word) : word.replace(/(?<=.)@[^/]*$/, "");
}

function named(agents: Agent[], name: string): Agent | undefined {
  return agents.find((agent) => agent.name.toLowerCase() === name.toLowerCase());
}

/** Why this agent cannot start and how to fix that, or null. */
export function whyMissing(agent: Agent): string | null {
  if (agent.kind === "model") return null;
  const [program] = agent.command;
  if (program === undefined)
    return notInstalled(agent.name) ?? `The agent "${agent.name}" needs a \`command\` in config.yaml.`;
  const exists = (name: string) => which.sync(name, { nothrow: true, path: agent.env.PATH }) !== null;
  // A relative path may be in the workspace, which is not known here.
  if (exists(program) || (program.includes("/") && !isAbsolute(program))) return null;
  if (agent.kind !== "known" || !agent.known) {
    return `The program \`${program}\` of the agent "${agent.name}" was not found. Install it, or correct \`agents.${agent.name}.command\` in config.yaml.`;
  }
  const { label, adapts, name } = agent.known;
  const missing =
    adapts && exists(adapts)
      ? `\`${adapts}\` is installed, but its ACP adapter \`${program}\` is not.`
      : `${label} is not installed.`;
  return `${missing} Run \`needs-you agent install ${name}\`.`;
}

function notInstalled(name: string): string | undefined {
  const listed = registryAgents.find((each) => each.name === name.toLowerCase());
  return listed && `${listed.label} is not installed. Run \`needs-you agent install ${listed.name}\`.`;
}

/** Never the demo, whose scripted reports would pass for work. */
export function defaultAgentName(setup: DataFolder): string | undefined {
  const settings = setup.settings();
  const configured = Object.keys(settings.agents);
  if (settings.default_agent) return settings.default_agent;
  if (configured.length === 1) return configured[0];
  return listAgents(setup).find(
    (agent) => agent.kind !== "demo" && agent.kind !== "model" && !whyMissing(agent),
  )?.name;
}

export function chooseAgent(setup: DataFolder, name = defaultAgentName(setup)): Agent {
  if (name === undefined) {
    throw new Refusal(
      "unavailable",
      "No agent is installed. Settings → Agents shows how to connect Claude, Codex, Gemini or OpenCode.",
    );
  }
  const agents = listAgents(setup);
  const agent = named(agents, name);
  if (!agent) {
    const advice = notInstalled(name);
    if (advice) throw new Refusal("unavailable", advice);
    const names = agents.map((each) => each.name).join(", ");
    throw new Refusal(
      "invalid",
      `There is no agent "${name}". Use one of ${names}, or add it to config.yaml.`,
    );
  }
  const missing = whyMissing(agent);
  if (missing) throw new Refusal("unavailable", missing);
  return agent;
}
