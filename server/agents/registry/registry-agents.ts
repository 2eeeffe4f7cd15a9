import { Refusal } from "../../errors.ts";
import { knownAgents } from "../known/known-agents.ts";
import registry from "./registry.json" with { type: "json" };
import { testedAgents } from "./tested-agents.ts";

/** An agent that can be installed from npm. */
export type AgentPackage = {
  name: string;
  label: string;
  npmPackage: string;
  /** The tested version, or else `latest`. */
  version: string;
  /** Without it, the package's main program is used. */
  program?: string;
  args: string[];
  env: Record<string, string>;
};

/** The list ships with the product, so that it works offline. `npm run refresh-agents` updates it. */
export const registryAgents = registry.agents.map((agent) => ({
  ...agent,
  env: agent.env as Record<string, string>,
  version: testedAgents[agent.name]?.version ?? "latest",
  tested: agent.name in testedAgents,
}));

export function agentPackage(name: string): AgentPackage {
  const builtIn = knownAgents.map(({ command: [program, ...args], ...known }) => ({
    ...known,
    program,
    args,
    env: {},
  }));
  const all = [...builtIn, ...registryAgents];
  const found = all.find((each) => each.name === name.toLowerCase());
  if (found) return found;
  const names = all.map((each) => each.name).join(", ");
  throw new Refusal("invalid", `Needs You cannot install "${name}". Use one of ${names}.`);
}
