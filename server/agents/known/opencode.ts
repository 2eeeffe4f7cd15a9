import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { z } from "zod";
import { programPath } from "../../package-files.ts";
import { type AgentAccess, github } from "./agent-access.ts";
import { type AgentTraits, fileMatches, type KnownAgent } from "./known-agent.ts";

const count = z.number();
export const modelCall = z.object({
  id: z.string(),
  model: z.string(),
  usd: z.number(),
  tokens: z.object({ input: count, output: count, cacheRead: count, cacheWrite: count }),
});

/** Where the user's own content is not plain JSON it stays, and the missing plugin stops the step. */
function withPlugin(content: string): string {
  const plugin = pathToFileURL(programPath("agents/known/opencode-plugin")).href;
  try {
    const config = JSON.parse(content);
    return JSON.stringify({ ...config, plugin: [...(config.plugin ?? []), plugin] });
  } catch {
    return content;
  }
}

const externalDirectory = z.union([
  z.strictObject({ command: z.string(), directories: z.array(z.string()), patterns: z.array(z.string()) }),
  z.strictObject({ filepath: z.string(), parentDir: z.string() }),
]);

/** Its forks differ only in the variable that holds their config. */
export const opencodeTraits = (variable: string): AgentTraits => ({
  env: (given) => ({
    // It has no mode that asks.
    [variable]: withPlugin(given[variable] || "{}"),
    // Before it loads any plugin it tries to install a package, and with no registry in reach would retry for minutes.
    NPM_CONFIG_FETCH_RETRIES: "0",
  }),
  pluginReady: "_needs_you/plugin_ready",
  usageNews: { "_needs_you/model_call": (params) => modelCall.safeParse(params).data },
  isReportTool: (call) => call.kind === "other" && call.title === "flow_submit_result",
  isAboutPath: (call) => call.kind === "other" && externalDirectory.safeParse(call.rawInput).success,
});

const access: AgentAccess = {
  movedBy: ["XDG_DATA_HOME", "opencode"],
  folder: (env, home) => join(env.XDG_DATA_HOME || join(home, ".local", "share"), "opencode"),
  settings: [],
  signIn: ["auth.json", "mcp-auth.json"],
  extensions: [],
  hosts: [
    ...["opencode.ai", "models.opencode.ai", "models.dev", "openrouter.ai", "api.anthropic.com"],
    ...["api.openai.com", "chatgpt.com", "auth.openai.com", "generativelanguage.googleapis.com"],
    ...["api.githubcopilot.com", "api.deepseek.com", "api.groq.com", "api.mistral.ai", "api.x.ai"],
  ],
  incidental: github,
  session: () => ["opencode.db*"],
  variables: /^(OPENCODE|ANTHROPIC|OPENAI|OPENROUTER|GEMINI|GOOGLE_GENERATIVE_AI|DEEPSEEK|GROQ|MISTRAL|XAI)_/,
  more: (env, home) => ({
    config: join(env.XDG_CONFIG_HOME || join(home, ".config"), "opencode"),
    // Where it has downloaded ripgrep to.
    programs: join(env.XDG_CACHE_HOME || join(home, ".cache"), "opencode", "bin"),
  }),
};

export const opencode: KnownAgent = {
  name: "opencode",
  label: "OpenCode",
  acpName: "OpenCode",
  command: ["opencode", "acp"],
  npmPackage: "opencode-ai",
  version: "1.19.5",
  ...opencodeTraits("OPENCODE_CONFIG_CONTENT"),
  loginArgs: ["auth", "login"],
  resumeArgs: (id) => ["--session", id],
  signIn: "Run `needs-you agent login opencode`.",
  access,
  signedIn(env, home) {
    const folder = access.folder(env, home);
    // It also takes any provider's variables, and has models that need no account.
    return fileMatches(join(folder, "auth.json"), /"type"/) || null;
  },
};
