import { existsSync } from "node:fs";
import { homedir } from "node:os";
import which from "which";
import type { DataFolder } from "../settings/settings.ts";
import { installFolder, packageVersion } from "./install/installed-program.ts";
import type { SignInMethod } from "./install/sign-in-methods.ts";
import type { KnownAgent } from "./known/known-agent.ts";
import {
  type Agent,
  defaultAgentName,
  listAgents,
  type ProgramAgent,
  programOf,
  whyMissing,
} from "./list-agents.ts";
import { registryAgents } from "./registry/registry-agents.ts";

export type AgentStatus = {
  name: string;
  label: string;
  /** A `model` can only advise, and the `demo` is scripted: neither counts as a connected agent. */
  kind: Agent["kind"];
  default: boolean;
  found: boolean;
  /** Null where it cannot be told without starting the program. */
  version: string | null;
  /** The tested version, where the server can install it and the agent is not known to have it. */
  installable: string | null;
  /** Whether credentials are there, not whether they still work. Null where that cannot be told. */
  signed_in: boolean | null;
  /** What is wrong and how to fix it, with commands in backticks. */
  fix: string | null;
  /** Whether the real-agent suite has run this agent. */
  tested: boolean;
  removable: boolean;
  /** Of an agent from the registry. */
  sign_in_methods: SignInMethod[];
  /** The variables and hosts that only this agent gets. */
  grants: { env: string[]; hosts: string[] };
};

/** Looks at files and variables only: it starts no program and calls no model. */
export function agentStatus(store: DataFolder): AgentStatus[] {
  const defaultName = defaultAgentName(store)?.toLowerCase();
  return listAgents(store).map((agent) => {
    const missing = whyMissing(agent);
    const known = agent.kind === "known" ? agent.known : undefined;
    const version = agent.kind === "known" && known ? versionOf(store.dataDir, agent, known) : null;
    const tooOld = known && version && whyTooOld(known, version);
    return {
      name: agent.name,
      label: agent.label,
      kind: agent.kind,
      default: agent.name.toLowerCase() === defaultName,
      found: missing === null,
      version,
      installable: known && (!version || tooOld) ? known.version : null,
      ...details(store.dataDir, agent),
      ...(missing ? { signed_in: null, fix: missing } : readiness(agent)),
      ...(tooOld && { fix: tooOld }),
    };
  });
}

function details(dataDir: string, agent: Agent) {
  const { installed, known, access } = agent.kind === "model" ? ({} as Partial<ProgramAgent>) : agent;
  const listed = installed && registryAgents.find(({ name }) => name === agent.name.toLowerCase());
  const isTested = listed?.tested && listed.version === installed?.version;
  return {
    tested: Boolean(known || isTested),
    removable: agent.kind === "configured" || existsSync(installFolder(dataDir, agent.name.toLowerCase())),
    sign_in_methods: installed?.signInMethods ?? [],
    grants: { env: access?.env ?? [], hosts: access?.hosts ?? [] },
    ...(installed && {
      version: installed.version,
      installable: listed && !isTested ? listed.version : null,
    }),
  };
}

/** The registry's agents whose names are not in use here, with the tested ones first. */
export function offeredAgents(setup: DataFolder) {
  const taken = listAgents(setup).flatMap((agent) =>
    agent.kind === "model" || agent.command.length > 0 ? agent.name.toLowerCase() : [],
  );
  return registryAgents
    .filter(({ name }) => !taken.includes(name))
    .map(({ npmPackage, args: _args, env: _env, ...agent }) => ({ ...agent, package: npmPackage }))
    .toSorted((a, b) => Number(b.tested) - Number(a.tested));
}

function versionOf(dataDir: string, { env }: ProgramAgent, known: KnownAgent): string | null {
  const program = programOf(dataDir, known).at(-1) ?? "";
  return packageVersion(which.sync(program, { nothrow: true, path: env.PATH }) ?? program, known.npmPackage);
}

export function whyTooOld(known: KnownAgent, version: string): string | null {
  if (version.localeCompare(known.version, "en", { numeric: true }) >= 0) return null;
  return `${known.label} ${version} is older than the tested ${known.version}. Run \`needs-you agent install ${known.name}\`.`;
}

function readiness(agent: Agent): Pick<AgentStatus, "signed_in" | "fix"> {
  if (agent.kind !== "known" || !agent.known) return { signed_in: null, fix: null };
  const signedIn = agent.known.signedIn({ ...process.env, ...agent.env }, agent.env.HOME ?? homedir());
  const { label, signIn } = agent.known;
  if (signedIn === false) return { signed_in: false, fix: `${label} is not signed in. ${signIn}` };
  return { signed_in: signedIn, fix: null };
}
