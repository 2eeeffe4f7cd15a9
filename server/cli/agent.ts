import type { Command } from "commander";
import { agentStatus, offeredAgents } from "../agents/agent-status.ts";
import { removeAgent, saveAgent } from "../agents/edit-agents.ts";
import { installAgent } from "../agents/install/install-agent.ts";
import { signIn } from "../agents/install/sign-in.ts";
import { chooseAgent } from "../agents/list-agents.ts";
import { agentPackage } from "../agents/registry/registry-agents.ts";
import { commandLine } from "../auth/audit.ts";
import { Refusal } from "../errors.ts";
import { settingsReader } from "../settings/read-settings.ts";
import type { DataFolder } from "../settings/settings.ts";
import { dataOption, withStore } from "./data-option.ts";
import { collect } from "./options.ts";
import { table } from "./output.ts";

type Options = { data: string; method?: string; env?: string[]; host?: string[] };

const setupOf = (data: string): DataFolder => ({ dataDir: data, settings: settingsReader(data) });

export function define(command: Command): void {
  const sub = (usage: string, description: string) =>
    command.command(usage).description(description).addOption(dataOption());

  sub("list", "list the agents, and those that can be installed").action(({ data }: Options) => {
    const setup = setupOf(data);
    const here = agentStatus(setup).filter(({ kind }) => kind !== "demo" && kind !== "model");
    console.log(
      table([
        ["NAME", "AGENT", "STATE", "TESTED"],
        ...[...here, ...offeredAgents(setup).map((agent) => ({ ...agent, found: false }))].map(
          ({ name, label, found, tested }) => [
            name,
            label,
            found ? "found" : "not installed",
            tested ? "yes" : "no",
          ],
        ),
      ]),
    );
  });

  sub("install <name>", "install an agent from npm into the data folder").action(
    async (name: string, { data }: Options) => {
      const agent = agentPackage(name);
      console.log(`Installing ${agent.npmPackage}@${agent.version}. This can take a few minutes.`);
      const { version } = await installAgent(setupOf(data), agent);
      console.log(`${agent.label} ${version} is installed. To sign in: needs-you agent login ${agent.name}`);
    },
  );

  sub("login <name> [args...]", "run an agent's own sign-in, or its program with the arguments after --")
    .option("--method <id>", "which of its ways to sign in")
    .action(async (name: string, args: string[], { data, method }: Options) => {
      const setup = setupOf(data);
      const agent = chooseAgent(setup, name);
      if (agent.kind === "model" || agent.kind === "demo")
        throw new Refusal("invalid", `"${name}" has no sign-in.`);
      process.exitCode = await signIn(setup, agent, { method, args });
    });

  sub("set <name> [command...]", "add your own ACP command, given after --, or change an agent's grants")
    .option("--env <name>", 'a variable of the server\'s to pass on; repeat it, or give "" for none', collect)
    .option("--host <host>", 'a host that it may connect to; repeat it, or give "" for none', collect)
    .action(async (name: string, words: string[], { data, env, host }: Options) => {
      const change = { name, command: words.length > 0 ? words : undefined, env, hosts: host };
      await withStore(data, (store) => saveAgent(store, commandLine, change));
      console.log(`Saved the agent ${name}.`);
    });

  sub("remove <name>", "remove an agent, with its sign-in").action(
    async (name: string, { data }: Options) => {
      await withStore(data, (store) => removeAgent(store, commandLine, name));
      console.log(`Removed the agent ${name}.`);
    },
  );
}
