import { join } from "node:path";
import type { Environment } from "../known/known-agent.ts";

/** What a known agent needs from the sandbox. Paths are relative to its `folder`. */
export type AgentAccess = {
  /** The variable that moves its folder, and the subfolder that it adds to that variable's value. */
  movedBy: [variable: string, subfolder?: string];
  /** Where the user's own is. */
  folder(env: Environment, home: string): string;
  /** Copied in at each start. */
  settings: string[];
  /** Copied in too, and a refreshed token is copied back. */
  signIn: string[];
  /** Readable where they are. */
  extensions: string[];
  /** Its model service and its sign-in. */
  hosts: string[];
  /** Hosts that it calls for updates and plugins, and works without. */
  incidental: string[];
  /** Patterns for the files that hold one session. */
  session(id: string): string[];
  /** Its own variables. Those that hold an address or a file grant that too. */
  variables: RegExp;
  /** What else it needs with these variables. */
  more?(
    env: Environment,
    home: string,
  ): { hosts?: string[]; env?: RegExp; files?: string[]; config?: string; programs?: string };
};

const github = ["github.com", "api.github.com", "raw.githubusercontent.com", "codeload.github.com"];

const googleCloud = (env: Environment, home: string) => ({
  hosts: [
    "aiplatform",
    `${env.CLOUD_ML_REGION ?? env.GOOGLE_CLOUD_LOCATION ?? "us-east5"}-aiplatform`,
    "oauth2",
  ].map((name) => `${name}.googleapis.com`),
  env: /^GOOGLE_/,
  files: [join(home, ".config/gcloud/application_default_credentials.json")],
});

const bedrock = ({ AWS_REGION: region = "us-east-1" }: Environment) => ({
  hosts: ["bedrock", "bedrock-runtime", "sts"].map((name) => `${name}.${region}.amazonaws.com`),
  env: /^AWS_/,
});

export const knownAccess: Record<string, AgentAccess> = {
  claude: {
    movedBy: ["CLAUDE_CONFIG_DIR"],
    folder: (env, home) => env.CLAUDE_CONFIG_DIR ?? join(home, ".claude"),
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
  },
  codex: {
    movedBy: ["CODEX_HOME"],
    folder: (env, home) => env.CODEX_HOME ?? join(home, ".codex"),
    settings: ["config.toml", "hooks.json", "AGENTS.md", ".env"],
    signIn: ["auth.json"],
    extensions: ["prompts", "rules", "agents"],
    hosts: ["api.openai.com", "chatgpt.com", "auth.openai.com"],
    incidental: github,
    session: (id) => [`sessions/**/*${id}*`],
    variables: /^(OPENAI|CODEX)_/,
  },
  gemini: {
    movedBy: ["GEMINI_CLI_HOME", ".gemini"],
    folder: (env, home) => join(env.GEMINI_CLI_HOME ?? home, ".gemini"),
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
  },
  opencode: {
    movedBy: ["XDG_DATA_HOME", "opencode"],
    folder: (env, home) => join(env.XDG_DATA_HOME ?? join(home, ".local", "share"), "opencode"),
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
    variables:
      /^(OPENCODE|ANTHROPIC|OPENAI|OPENROUTER|GEMINI|GOOGLE_GENERATIVE_AI|DEEPSEEK|GROQ|MISTRAL|XAI)_/,
    more: (env, home) => ({
      config: join(env.XDG_CONFIG_HOME ?? join(home, ".config"), "opencode"),
      // Where it has downloaded ripgrep to.
      programs: join(env.XDG_CACHE_HOME ?? join(home, ".cache"), "opencode", "bin"),
    }),
  },
};
