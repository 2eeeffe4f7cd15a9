import { mkdirSync } from "node:fs";
import { homedir } from "node:os";
import { isAbsolute } from "node:path";
import { createInterface } from "node:readline";
import { execa } from "execa";
import { z } from "zod";
import { Refusal } from "../../errors.ts";
import { type Boundary, boundaryOf } from "../../processes/boundary.ts";
import { processEnvironment } from "../../processes/environment.ts";
import type { DataFolder } from "../../settings/settings.ts";
import { parseJsonAs } from "../../text/parse-json-as.ts";
import { hasOwnHome, signInHome } from "../access/own-home.ts";
import { locateFiles } from "../acp/locate-files.ts";
import { type ProgramAgent, programOf } from "../list-agents.ts";
import { probeAgent, signInGreeting } from "./probe-agent.ts";

/** `args` are given to the agent's program in place of a sign-in method. */
type Choice = { method?: string; args: string[] };

type Place = { cwd?: string; env?: Record<string, string>; extendEnv?: boolean };

/** Runs an agent's own sign-in on the user's terminal, outside the sandbox. Returns its exit code. */
export async function signIn(
  setup: DataFolder,
  agent: ProgramAgent,
  { method, args }: Choice,
): Promise<number> {
  if (agent.known) {
    if (agent.kind !== "known")
      throw new Refusal("invalid", `config.yaml defines "${agent.name}" itself. Sign in with that program.`);
    const command = [
      ...programOf(setup.dataDir, agent.known),
      ...(args.length > 0 ? args : agent.known.loginArgs),
    ];
    return onTerminal(command, { env: setup.settings().agents[agent.name]?.env });
  }
  const boundary = boundaryOf(setup, agent.access ?? {}, { variables: agent.env });
  const place = placeOf(agent, boundary);
  const command = locateFiles(agent.command, [setup.dataDir, process.cwd()]);
  const program = command.slice(0, agent.installed ? command.length - agent.installed.args.length : 1);
  if (args.length > 0) return onTerminal([...program, ...args], place);

  const { methods = [], problem } = await probeAgent(boundary, command);
  if (problem) throw new Refusal("unavailable", `${agent.label} does not work. ${problem}`);
  const chosen = methods.find(({ id }) => id === method || (!method && methods.length === 1));
  if (!chosen || chosen.variables.length > 0) {
    const ways = (chosen ? [chosen] : methods).map(({ id, name, variables }) =>
      variables.length > 0
        ? `${name}: set ${variables.join(", ")} for the server, and grant that in Settings → Agents`
        : `${name}: needs-you agent login ${agent.name} --method ${id}`,
    );
    const other = `To run its program with your own arguments: needs-you agent login ${agent.name} -- ARGS`;
    const lead = ways.length > 0 ? "signs in as follows:" : "names no way to sign in.";
    throw new Refusal("invalid", [`${agent.label} ${lead}`, ...ways, other].join("\n"));
  }
  const { ownCommand } = chosen;
  const withVariables = (env: object) => ({ ...place, env: { ...place.env, ...env } });
  if (ownCommand) {
    // An installed program is not on the PATH.
    const start = agent.installed && !isAbsolute(ownCommand.command) ? program : [ownCommand.command];
    return onTerminal([...start, ...ownCommand.args], withVariables(ownCommand.env));
  }
  if (chosen.type === "terminal") return onTerminal([...command, ...chosen.args], withVariables(chosen.env));
  return authenticate(command, place, chosen.id);
}

/** Its own home folder, and no credentials but those that it was granted. */
function placeOf(agent: ProgramAgent, boundary: Boundary): Place {
  const env = { ...processEnvironment(boundary), ...agent.env };
  if (!hasOwnHome(agent, boundary)) return { cwd: homedir(), env, extendEnv: false };
  const HOME = signInHome(boundary.dataDir, agent.name);
  mkdirSync(HOME, { recursive: true, mode: 0o700 });
  for (const name of Object.keys(env)) if (/^XDG_\w+_HOME$/.test(name) && !agent.env[name]) delete env[name];
  return { cwd: HOME, env: { ...env, HOME }, extendEnv: false };
}

async function onTerminal([program = "", ...args]: string[], place: Place): Promise<number> {
  return (await execa(program, args, { ...place, stdio: "inherit", reject: false })).exitCode ?? 1;
}

const reply = z.object({
  id: z.number(),
  method: z.never().optional(),
  error: z.object({ message: z.string() }).optional(),
});

/** The agent opens a browser, or prints an address to visit, and replies when the user has signed in. */
async function authenticate(
  [program = "", ...args]: string[],
  place: Place,
  methodId: string,
): Promise<number> {
  const child = execa(program, args, { ...place, stderr: "inherit", reject: false });
  const send = (id: number, method: string, params: object) =>
    child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", id, method, params })}\n`);
  send(0, "initialize", signInGreeting);
  try {
    for await (const line of createInterface({ input: child.stdout })) {
      const { id, error } = parseJsonAs(reply, line) ?? {};
      if (error) throw new Refusal("unavailable", `The sign-in failed: ${error.message}`);
      if (id === 0) send(1, "authenticate", { methodId });
      else if (id === 1) return 0;
      else console.log(line);
    }
    throw new Refusal("unavailable", "The agent ended before it had signed in.");
  } finally {
    // The end of its input lets it save the sign-in.
    child.stdin.end();
    setTimeout(() => child.kill(), 2000).unref();
  }
}
