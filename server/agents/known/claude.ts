import { join } from "node:path";
import { fileMatches, type KnownAgent } from "./known-agent.ts";

const credentials = [
  "ANTHROPIC_API_KEY",
  "ANTHROPIC_AUTH_TOKEN",
  "CLAUDE_CODE_OAUTH_TOKEN",
  "CLAUDE_CODE_USE_BEDROCK",
  "CLAUDE_CODE_USE_VERTEX",
  "CLAUDE_CODE_USE_FOUNDRY",
];

export const claude: KnownAgent = {
  name: "claude",
  label: "Claude",
  acpName: "@agentclientprotocol/claude-agent-acp",
  command: ["claude-agent-acp"],
  adapts: "claude",
  npmPackage: "@agentclientprotocol/claude-agent-acp",
  signIn: "Run `claude-agent-acp --cli auth login`, or set ANTHROPIC_API_KEY.",
  keyFiles: (env, home) =>
    [".credentials.json", "settings.json"].map((name) =>
      join(env.CLAUDE_CONFIG_DIR ?? join(home, ".claude"), name),
    ),
  signedIn(env, home) {
    const folder = env.CLAUDE_CONFIG_DIR ?? join(home, ".claude");
    return (
      credentials.some((name) => env[name]) ||
      fileMatches(join(folder, ".credentials.json"), /accessToken/) ||
      fileMatches(join(folder, "settings.json"), new RegExp(["apiKeyHelper", ...credentials].join("|"))) ||
      // On macOS the token is in the keychain, and only the account is on disk.
      fileMatches(join(env.CLAUDE_CONFIG_DIR ?? home, ".claude.json"), /"(oauthAccount|primaryApiKey)"/)
    );
  },
  mode: () => "default",
  isReportTool: (call) => call.name === "mcp__flow__submit_result",
  costRestarts: true,
};
