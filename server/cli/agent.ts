import { Argument, type Command } from "commander";
import { execa } from "execa";
import { installAgent } from "../agents/install/install-agent.ts";
import { knownAgent, knownAgents } from "../agents/known/known-agents.ts";
import { chooseAgent, programOf } from "../agents/list-agents.ts";
import { Refusal } from "../errors.ts";
import { settingsReader } from "../settings/read-settings.ts";
import { dataOption } from "./data-option.ts";

const nameArgument = () => new Argument("<name>", "the agent").choices(knownAgents.map(({ name }) => name));

export function define(command: Command): void {
  command
    .command("install")
    .description("install the tested version of an agent into the data folder")
    .addArgument(nameArgument())
    .addOption(dataOption())
    .action(async (name: string, { data }: { data: string }) => {
      const known = knownAgent(name);
      console.log(`Installing ${known.npmPackage}@${known.version}. This can take a few minutes.`);
      await installAgent(data, known);
      console.log(`${known.label} is installed. If it is not signed in yet: ${known.signIn}`);
    });

  command
    .command("login")
    .description("run an agent's own sign-in")
    .addArgument(nameArgument())
    .addOption(dataOption())
    .action(async (name: string, { data }: { data: string }) => {
      const settings = settingsReader(data);
      const agent = chooseAgent({ dataDir: data, settings }, name);
      if (agent.kind !== "known") {
        throw new Refusal("invalid", `config.yaml defines "${name}" itself. Sign in with that program.`);
      }
      const known = knownAgent(name);
      const [program = "", ...args] = [...programOf(data, known), ...known.loginArgs];
      const env = settings().agents[agent.name]?.env;
      process.exitCode = (await execa(program, args, { env, stdio: "inherit", reject: false })).exitCode ?? 1;
    });
}
