import { homedir } from "node:os";
import { isAbsolute, join, relative } from "node:path";
import { ownPrograms } from "../../package-files.ts";
import { type Boundary, type HomeFile, widen } from "../../processes/boundary.ts";
import { searchPath } from "../../processes/environment.ts";
import { hostsIn } from "../../processes/network/host-rules.ts";
import { entriesOf, isFile, realPath, textOf } from "../../processes/paths.ts";
import type { AgentAccess, Environment } from "../known/agent-access.ts";
import type { ProgramAgent } from "../list-agents.ts";
import { agentFoldersRoot, openAgentFolder } from "./agent-folder.ts";
import { folderName, hasOwnHome, openOwnHome, signInHome } from "./own-home.ts";
import { programFiles } from "./program-files.ts";

/** `sessions` are the ids of those that the flow run has had with this agent. */
type Start = { command: string[]; cwd: string; flowRunId: number; sessions: string[]; adviser?: boolean };

export type AgentBoundary = { boundary: Boundary; release(): void };

/** Widens a step's boundary by what the agent itself needs: its program, its sign-in and its model service. */
export function agentBoundary(
  base: Boundary,
  agent: ProgramAgent,
  { command, cwd, flowRunId, sessions, adviser = false }: Start,
): AgentBoundary {
  const home = agent.env.HOME ?? homedir();
  const boundary = widen(base, agent.access ?? {}, {
    home,
    variables: agent.env,
    read: [...ownPrograms, ...programFiles(command, cwd, home)],
    hosts: Object.entries(agent.env).flatMap(([name, value]) => servicesIn(`${name}=${value}`)),
  });
  const access = agent.known?.access;
  const root = join(agentFoldersRoot(base.dataDir), String(flowRunId), folderName(agent.name));
  if (hasOwnHome(agent, base)) {
    const own = openOwnHome(signInHome(base.dataDir, agent.name), root, adviser);
    return { boundary: widen(boundary, own.access), release: own.release };
  }
  if (!access || base.sandbox === "off") return { boundary, release() {} };

  const env = { ...process.env, ...agent.env };
  const original = access.folder(env, home);
  const [variable, subfolder = ""] = access.movedBy;
  const folder = join(root, subfolder);
  const release = openAgentFolder(access, original, folder, sessions);
  // The inner folder is named too, so that the agent cannot swap it for a link.
  const own = { write: [root, folder], variables: { [variable]: root } };
  const onRefused = (host: string) => base.onRefused?.(host, access.incidental.includes(host));
  return { boundary: widen(boundary, needsOf(access, original, env, home), own, { onRefused }), release };
}

function needsOf(access: AgentAccess, original: string, given: Environment, home: string): Partial<Boundary> {
  const stored = access.settings.filter((name) => !/\.claude\.json$|\.md$/.test(name));
  const texts = stored.map((name) => textOf(join(original, name)));
  // Claude's settings can set variables, such as the one that chooses Bedrock.
  const inSettings = texts.flatMap((text) => [...text.matchAll(/"([A-Z_]+)"\s*:\s*"([^"]*)"/g)]);
  const env = { ...given, ...Object.fromEntries(inSettings.map(([, name, value]) => [name, value])) };
  const more = access.more?.(env, home) ?? {};
  const config = more.config ? configCopy(more.config) : { read: [], homeFiles: {}, texts: [] };
  const isOwn = (name: string) => access.variables.test(name) || more.env?.test(name);
  const own = Object.entries<string | undefined>(env).filter(([name]) => isOwn(name));
  const files = own.flatMap(([, value = ""]) => (isAbsolute(value) && isFile(value) ? [value] : []));
  const text = [
    ...texts,
    ...config.texts,
    ...files.map(settingsIn),
    ...own.map((pair) => pair.join("=")),
  ].join("\n");
  return {
    hosts: [...[...access.hosts, ...(more.hosts ?? [])].map((name) => `${name}:443`), ...servicesIn(text)],
    env: [...own.map(([name]) => name), ...(text.match(variableReference) ?? [])],
    read: [
      ...access.extensions.map((name) => join(original, name)),
      ...files,
      ...(more.files ?? []),
      ...config.read,
    ],
    homeFiles: config.homeFiles,
    variables:
      more.programs && realPath(more.programs) ? { PATH: `${searchPath(given)}:${more.programs}` } : {},
  };
}

/** How settings name the variable that holds a key: `env_key = "X"`, `{env:X}` or `$X`. */
const variableReference = /(?<=(env_key|env_var)\s*=\s*["']|\{env:|\$\{?)[A-Za-z_]\w*/g;

/** The hosts of settings such as `ANTHROPIC_BASE_URL=…`, `base_url = "…"` and `"baseURL": "…"`. */
function servicesIn(text: string): string[] {
  return hostsIn(
    (
      text.match(
        /(?<=(url\w{0,12}|endpoint|host|base|api)\\?["']?\s*[=:]\s*\\?["']?)https?:\S+?(?=["'\s\\]|$)/gi,
      ) ?? []
    ).join(" "),
  );
}

/** OpenCode writes to its settings folder as it starts, so it gets copies of the files and reads the subfolders. */
function configCopy(folder: string) {
  const homeFiles: Record<string, HomeFile> = {};
  const [read, texts]: [string[], string[]] = [[], []];
  for (const path of entriesOf(folder).map(({ name }) => join(folder, name))) {
    homeFiles[join(".config/opencode", relative(folder, path))] = isFile(path)
      ? { text: textOf(path) }
      : { linkTo: path };
    if (isFile(path)) texts.push(/opencode\.jsonc?$|\/config\.json$/.test(path) ? textOf(path) : "");
    else read.push(path);
  }
  // Or it would download its plugin package into each new copy, and wait for that before it loads our plugin.
  if (!homeFiles[".config/opencode/node_modules"]) {
    const lock = { packages: { "": { dependencies: { "@opencode-ai/plugin": "*" } } } };
    homeFiles[".config/opencode/node_modules/.keep"] = { text: "" };
    homeFiles[".config/opencode/package-lock.json"] = { text: JSON.stringify(lock) };
  }
  return { read, homeFiles, texts };
}

function settingsIn(path: string): string {
  return /\.(jsonc?|toml)$/.test(path) ? textOf(path) : "";
}
