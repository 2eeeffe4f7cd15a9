import { join } from "node:path";
import { z } from "zod";
import { type AgentAccess, type Environment, github } from "./agent-access.ts";
import { fileMatches, type KnownAgent } from "./known-agent.ts";

const reportCall = z.object({
  _meta: z.object({ is_mcp_tool_call: z.literal(true) }),
  rawInput: z.object({ server: z.literal("flow"), tool: z.literal("submit_result") }),
});

const hasKey = (env: Environment) => Boolean(env.CODEX_API_KEY || env.OPENAI_API_KEY);

const access: AgentAccess = {
  movedBy: ["CODEX_HOME"],
  folder: (env, home) => env.CODEX_HOME || join(home, ".codex"),
  settings: ["config.toml", "hooks.json", "AGENTS.md", ".env"],
  signIn: ["auth.json"],
  extensions: ["prompts", "rules", "agents"],
  hosts: ["api.openai.com", "chatgpt.com", "auth.openai.com"],
  incidental: github,
  session: (id) => [`sessions/**/*${id}*`],
  variables: /^(OPENAI|CODEX)_/,
};

export const codex: KnownAgent = {
  name: "codex",
  label: "Codex",
  acpName: "@agentclientprotocol/codex-acp",
  command: ["codex-acp"],
  adapts: "codex",
  npmPackage: "@agentclientprotocol/codex-acp",
  version: "2.14.1",
  env: (given) => ({
    // It uses a key from the environment only when told to, and then only if it has no other sign-in.
    ...(hasKey(given) && !given.DEFAULT_AUTH_REQUEST && { DEFAULT_AUTH_REQUEST: '{"methodId":"api-key"}' }),
    // Otherwise its question tool works only in plan mode.
    ...(!given.CODEX_CONFIG && { CODEX_CONFIG: '{"features":{"default_mode_request_user_input":true}}' }),
  }),
  loginArgs: ["cli", "login"],
  resumeArgs: (id) => ["cli", "resume", id],
  signIn: "Run `needs-you agent login codex`, or set OPENAI_API_KEY.",
  access,
  signedIn(env, home) {
    const folder = access.folder(env, home);
    if (hasKey(env)) return true;
    if (fileMatches(join(folder, "auth.json"), /token|key/i)) return true;
    const elsewhere = /^\s*(model_provider|cli_auth_credentials_store)\s*=/m;
    return fileMatches(join(folder, "config.toml"), elsewhere) ? null : false;
  },
  // Full access turns off its own sandbox, which may not start inside ours. Its mode for edits would also let
  // commands write to the workspace unasked.
  mode: ({ permissions, inCopy }) =>
    permissions === "all" || permissions === "auto" || inCopy ? "agent-full-access" : "read-only",
  sandboxedMode: "read-only",
  isReportTool: (call) => reportCall.safeParse(call).success,
  // A continued session begins by repeating its last update.
  updateIsCall: (afterOutput) => afterOutput,
};
