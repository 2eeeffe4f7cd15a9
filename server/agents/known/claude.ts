import { join } from "node:path";
import { z } from "zod";
import { type AgentAccess, type Environment, github, googleCloud } from "./agent-access.ts";
import { fileMatches, type KnownAgent, type UsageNews } from "./known-agent.ts";

const credentials = [
  "ANTHROPIC_API_KEY",
  "ANTHROPIC_AUTH_TOKEN",
  "CLAUDE_CODE_OAUTH_TOKEN",
  "CLAUDE_CODE_USE_BEDROCK",
  "CLAUDE_CODE_USE_VERTEX",
  "CLAUDE_CODE_USE_FOUNDRY",
];

const count = z.number().catch(0);

const assistantMessage = z
  .object({
    id: z.string(),
    model: z.string(),
    usage: z.object({
      input_tokens: count,
      output_tokens: count,
      cache_read_input_tokens: count,
      cache_creation_input_tokens: count,
    }),
  })
  .transform(({ id, model, usage }) => ({
    id,
    model,
    tokens: {
      input: usage.input_tokens,
      output: usage.output_tokens,
      cacheRead: usage.cache_read_input_tokens,
      cacheWrite: usage.cache_creation_input_tokens,
    },
  }));

const modelTotal = z
  .object({
    inputTokens: count,
    outputTokens: count,
    cacheReadInputTokens: count,
    cacheCreationInputTokens: count,
  })
  .transform((counts) => Object.values(counts).reduce((a, b) => a + b));

const sdkMessage = z.object({
  message: z.union([
    z.object({ message: assistantMessage }).transform(({ message }): UsageNews => message),
    z.object({ modelUsage: z.record(z.string(), modelTotal) }).transform(
      ({ modelUsage }): UsageNews => ({
        totalTokens: Object.values(modelUsage).reduce((a, b) => a + b, 0),
      }),
    ),
  ]),
});

const bedrock = ({ AWS_REGION: region = "us-east-1" }: Environment) => ({
  hosts: ["bedrock", "bedrock-runtime", "sts"].map((name) => `${name}.${region}.amazonaws.com`),
  env: /^AWS_/,
});

const access: AgentAccess = {
  movedBy: ["CLAUDE_CONFIG_DIR"],
  folder: (env, home) => env.CLAUDE_CONFIG_DIR || join(home, ".claude"),
  // It keeps .claude.json beside its folder, unless the variable has moved that.
  settings: ["settings.json", "CLAUDE.md", ".claude.json", "../.claude.json"],
  signIn: [".credentials.json"],
  extensions: ["plugins", "skills", "commands", "agents", "workflows", "hooks", "rules", "output-styles"],
  hosts: ["api.anthropic.com", "platform.claude.com", "console.anthropic.com"],
  incidental: [
    ...github,
    "claude.ai",
    "downloads.claude.ai",
    "storage.googleapis.com",
    "mcp-proxy.anthropic.com",
  ],
  session: (id) => [`projects/*/${id}*`],
  variables: /^(ANTHROPIC|CLAUDE)_/,
  more(env, home) {
    if (env.CLAUDE_CODE_USE_VERTEX) return googleCloud(env, home);
    if (env.CLAUDE_CODE_USE_BEDROCK) return bedrock(env);
    const resource = env.ANTHROPIC_FOUNDRY_RESOURCE;
    return { hosts: resource ? [`${resource}.services.ai.azure.com`] : [] };
  },
};

export const claude: KnownAgent = {
  name: "claude",
  label: "Claude",
  acpName: "@agentclientprotocol/claude-agent-acp",
  command: ["claude-agent-acp"],
  adapts: "claude",
  npmPackage: "@agentclientprotocol/claude-agent-acp",
  version: "0.117.1",
  loginArgs: ["--cli", "auth", "login"],
  resumeArgs: (id) => ["--cli", "--resume", id],
  signIn: "Run `needs-you agent login claude`, or set ANTHROPIC_API_KEY.",
  access,
  signedIn(env, home) {
    const folder = access.folder(env, home);
    return (
      credentials.some((name) => env[name]) ||
      fileMatches(join(folder, ".credentials.json"), /accessToken/) ||
      fileMatches(join(folder, "settings.json"), new RegExp(["apiKeyHelper", ...credentials].join("|"))) ||
      // On macOS the token is in the keychain, and only the account is on disk.
      fileMatches(join(env.CLAUDE_CONFIG_DIR || home, ".claude.json"), /"(oauthAccount|primaryApiKey)"/)
    );
  },
  mode: () => "default",
  isReportTool: (call) => call.name === "mcp__flow__submit_result",
  // Its ACP messages leave out its subagents' tokens, and say nothing of cost until a turn ends.
  sessionMeta: { claudeCode: { emitRawSDKMessages: [{ type: "assistant" }, { type: "result" }] } },
  usageNews: { "_claude/sdkMessage": (params) => sdkMessage.safeParse(params).data?.message },
};
