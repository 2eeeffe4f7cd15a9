import { hostname } from "node:os";
import { Argument, type Command } from "commander";
import { createPatch } from "diff";
import which from "which";
import { connectedAgents } from "../../connect/agents/connected-agents.ts";
import type { Connection } from "../../connect/connection.ts";
import { socketIn } from "../../connect/hook/tell-watcher.ts";
import { install, revokeIfUnused, uninstall } from "../../connect/set-up/apply-change.ts";
import { type Change, planChange } from "../../connect/set-up/plan-change.ts";
import { type TerminalAgentName, terminalAgentNames, terminalAgents } from "../../engine/terminal-agents.ts";
import { messageOf, Refusal } from "../../errors.ts";
import { note, print } from "../output.ts";
import { post, serverUrl, token } from "./api.ts";
import { confirm } from "./confirm.ts";

/** The most that macOS takes for the path of a socket. */
const MAX_SOCKET_BYTES = 103;

export function define(command: Command): void {
  command
    .addArgument(new Argument("<agent>", "the agent in your terminal").choices(terminalAgentNames))
    .option("-y, --yes", "do not ask first")
    .action((name: TerminalAgentName, { yes = false }) =>
      command.name() === "connect" ? connect(name, yes) : disconnect(name, yes),
    );
}

function describe({ file, before, after: { text } }: Change): string {
  if (text === before) return `${file} needs no change.`;
  const verb = before === undefined ? "create" : text === undefined ? "remove" : "change";
  // No lines of context, since the settings around ours may hold keys.
  const patch = createPatch(file, before ?? "", text ?? "", "", "", { context: 0 });
  return `This will ${verb} ${file}:\n\n${patch.slice(patch.search(/^@@/m))}`;
}

const ask = () => confirm("Nothing was changed. To go ahead without being asked, add --yes.");

async function revoke(connection: Connection): Promise<void> {
  if ((await revokeIfUnused(connection)) !== "failed") return;
  note(`${connection.url} did not answer, so the old token still works. Revoke it in Settings → Tokens.`);
}

async function connect(agent: TerminalAgentName, yes: boolean): Promise<void> {
  const { label } = terminalAgents[agent];
  const [url, given] = [serverUrl(), token()];
  const shown = planChange(agent, true);
  if (process.platform === "win32" || !which.sync("ps", { nothrow: true }))
    throw new Refusal("unavailable", "This needs Linux, macOS or WSL, with the `ps` program installed.");
  if (Buffer.byteLength(socketIn(shown.folder)) > MAX_SOCKET_BYTES)
    throw new Refusal(
      "invalid",
      `The path ${shown.folder} is too long for a socket. Set XDG_STATE_HOME to a shorter one.`,
    );
  print(describe(shown));
  print(`The hooks, and a token that can only raise cards and read their answers, go in ${shown.folder}.`);
  print(`${url} will get each session's folder, branch, first prompt, requests and last reply.`);
  if (!yes) await ask();
  const name = `${label} on ${hostname()}`.slice(0, 60);
  const made = await post<{ token: string | null; member: string }>("/terminal/tokens", { name });
  // The agent may have written its settings while the question was open.
  const change = planChange(agent, true);
  const { agentFolder, after, stored } = change;
  const connection = { agent, url, token: made.token ?? given, agentFolder, created: after.created };
  try {
    install(change, connection);
  } catch (error) {
    throw new Refusal("invalid", `${label} is not connected: ${messageOf(error)}`);
  }
  if (stored) await revoke(stored);
  print(`${label} is connected as ${made.member}. ${connectedAgents[agent].nextStep}`);
}

async function disconnect(agent: TerminalAgentName, yes: boolean): Promise<void> {
  const { label } = terminalAgents[agent];
  const shown = planChange(agent, false);
  if (!shown.stored && shown.after.text === shown.before)
    return print(`${label} is not connected in ${shown.file}.`);
  print(describe(shown));
  // A script has nobody to ask, and this only removes what `connect` added.
  if (!yes && process.stdin.isTTY) await ask();
  await uninstall(planChange(agent, false));
  if (shown.stored) await revoke(shown.stored);
  print(`${label} is disconnected.`);
}
