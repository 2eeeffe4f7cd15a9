import { createHash } from "node:crypto";
import { accessSync, constants, existsSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, join, resolve } from "node:path";
import { quote, split } from "shlex";
import type { TerminalAgentName } from "../../engine/terminal-agents.ts";
import { messageOf, Refusal } from "../../errors.ts";
import { connectedAgents } from "../agents/connected-agents.ts";
import { type Connection, readConnection } from "../connection.ts";
import { type Settings, setHooks } from "./edit-hooks.ts";

/** What connecting or disconnecting does to an agent's settings. A text is undefined where there is no file. */
export type Change = {
  agentFolder: string;
  file: string;
  before: string | undefined;
  after: Settings;
  /** Holds the token and the programs. */
  folder: string;
  stored: Connection | undefined;
};

const PLUGIN_HEADER = "// Added by `needs-you connect opencode`. `needs-you disconnect opencode` removes it.";

export const connectionsFolder = () =>
  resolve(process.env.XDG_STATE_HOME || join(homedir(), ".local", "state"), "needs-you");

/** Settings may be copied to a machine or a sandbox that lacks the folder, where they must do nothing. */
function commandIn(folder: string): string {
  const run = quote(join(folder, "run"));
  return `test ! -x ${run} || exec ${run} hook`;
}

function pluginIn(folder: string): string {
  return `${PLUGIN_HEADER}
const folder = ${JSON.stringify(folder)};
export default (opencode) =>
  import(\`\${folder}/opencode-plugin.mjs\`).then((plugin) => plugin.default(folder)(opencode), () => ({}));
`;
}

function readText(file: string): string | undefined {
  if (!existsSync(file)) return undefined;
  return new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(readFileSync(file));
}

/** The folder that the settings already use, since XDG_STATE_HOME may have had another value at `connect`. */
function folderIn(settings: string, name: string): string | undefined {
  const literals = settings.match(/"(test ! -x |\/)([^"\\\n]|\\.)*"/g) ?? [];
  return literals
    .filter((literal) => literal.includes(name))
    .map((literal): string => JSON.parse(literal))
    .map((text) => (text.startsWith("/") ? text : dirname(split(text)[3] ?? "")))
    .find((folder) => basename(folder) === name && readConnection(folder));
}

/** Changes nothing yet. Refuses a file that it could not edit safely. */
export function planChange(name: TerminalAgentName, connected: boolean): Change {
  const agent = connectedAgents[name];
  const agentFolder = resolve(agent.folder(process.env, homedir()));
  const file = join(agentFolder, agent.file);
  // An agent can have several folders of settings, each with its own connection.
  const folderName = `${name}-${createHash("sha256").update(file).digest("hex").slice(0, 6)}`;

  function edit(text: string | undefined, folder: string, stored?: Connection): Settings {
    if (!agent.hooks) {
      if (text !== undefined && !text.startsWith(PLUGIN_HEADER))
        throw new Error("it is not a file of Needs You");
      return { text: connected ? pluginIn(folder) : undefined, created: [] };
    }
    if (!connected && !text?.trim()) return { text, created: [] };
    const command = commandIn(folder);
    const wanted = Object.entries(connected ? agent.hooks : {}).map(([event, { waits, ...fields }]) => [
      event,
      { type: "command", command: waits ? `${command} wait` : command, ...fields },
    ]);
    return setHooks({ text, created: stored?.created ?? [] }, command, Object.fromEntries(wanted));
  }

  try {
    const before = readText(file);
    const folder = folderIn(before ?? "", folderName) ?? join(connectionsFolder(), folderName);
    const stored = readConnection(folder);
    const after = edit(before, folder, stored);
    if (before !== undefined && after.text !== before) accessSync(file, constants.W_OK);
    return { agentFolder, file, before, after, folder, stored };
  } catch (error) {
    throw new Refusal(
      "invalid",
      `Cannot edit ${file}: ${messageOf(error)}. Fix it, and try again. Nothing was changed.`,
    );
  }
}
