import { homedir } from "node:os";
import { join } from "node:path";
import { z } from "zod";
import { type AgentAccess, type Environment, github, googleCloud } from "./agent-access.ts";
import { fileMatches, type KnownAgent } from "./known-agent.ts";

const reportMeta = z.object({
  "gemini-cli": z.object({
    mcp: z.object({ server_name: z.literal("flow"), tool_name: z.literal("submit_result") }),
  }),
});

/** Whether Gemini finds the variable, which it also reads from a file. */
function isSet(name: string, env: Environment, home: string, file = ".gemini/.env"): boolean {
  const line = new RegExp(`^\\s*(export\\s+)?${name}\\s*=\\s*\\S`, "m");
  return Boolean(env[name]) || fileMatches(join(env.GEMINI_CLI_HOME || home, file), line);
}

const access: AgentAccess = {
  movedBy: ["GEMINI_CLI_HOME", ".gemini"],
  folder: (env, home) => join(env.GEMINI_CLI_HOME || home, ".gemini"),
  settings: [
    ...["settings.json", "GEMINI.md", ".env", "installation_id"],
    ...["google_accounts.json", "gemini-credentials.json"],
  ],
  signIn: ["oauth_creds.json", "mcp-oauth-tokens.json"],
  extensions: ["extensions", "commands", "skills", "agents", "policies"],
  hosts: ["generativelanguage", "cloudcode-pa", "oauth2", "www"].map((name) => `${name}.googleapis.com`),
  incidental: github,
  session: (id) => ["projects.json", `tmp/*/chats/*${id.slice(0, 8)}*`],
  variables: /^(GEMINI_|GOOGLE_(API_KEY|GEMINI_|VERTEX_|GENAI_)|CODE_ASSIST_)/,
  more: (env, home) => (env.GOOGLE_GENAI_USE_VERTEXAI ? googleCloud(env, home) : {}),
};

export const gemini: KnownAgent = {
  name: "gemini",
  label: "Gemini",
  acpName: "gemini-cli",
  command: ["gemini", "--acp"],
  npmPackage: "@google/gemini-cli",
  version: "0.72.0",
  env(given) {
    const home = given.HOME ?? homedir();
    const hasAddress = [".gemini/.env", ".env"].some((file) =>
      isSet("GOOGLE_GEMINI_BASE_URL", given, home, file),
    );
    return {
      // In a folder that it does not trust, such as each new worktree, it ignores the report tool.
      GEMINI_CLI_TRUST_WORKSPACE: given.GEMINI_CLI_TRUST_WORKSPACE ?? "true",
      // With a key alone it starts a session, but loads one only if it is also given an address. This is its own default.
      ...(isSet("GEMINI_API_KEY", given, home) &&
        !hasAddress && {
          GOOGLE_GEMINI_BASE_URL: "https://generativelanguage.googleapis.com",
        }),
    };
  },
  loginArgs: [],
  resumeArgs: (id) => ["--resume", id],
  signIn: "Run `needs-you agent login gemini`, or set GEMINI_API_KEY.",
  access,
  signedIn(env, home) {
    const folder = access.folder(env, home);
    if (isSet("GEMINI_API_KEY", env, home)) return true;
    if (fileMatches(join(folder, "oauth_creds.json"), /token/)) return true;
    return fileMatches(join(folder, "settings.json"), /selectedType/) ? null : false;
  },
  mode: () => "default",
  isReportTool: (call) => reportMeta.safeParse(call._meta).success,
  forgetsCancelledTurn: true,
  updateIsCall: () => true,
  // Its total leaves out thoughts, which are billed as output.
  correctUsage: (usage) => ({
    ...usage,
    totalTokens: usage.inputTokens + usage.outputTokens + (usage.thoughtTokens ?? 0),
  }),
  pricedAs: (model) => (model.startsWith("auto") ? "gemini-2.5-flash" : model),
};
