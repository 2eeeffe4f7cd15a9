import { mkdirSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { signInHome } from "../server/agents/access/own-home.ts";
import { installAgent } from "../server/agents/install/install-agent.ts";
import { installedAgents, installFolder } from "../server/agents/install/installed-program.ts";
import { agentPackage } from "../server/agents/registry/registry-agents.ts";
import { settingsReader } from "../server/settings/read-settings.ts";
import { testCache } from "./test-cache.ts";

const dataDir = join(testCache, "registry-agents");

const key = "dummy-key";

/**
 * As `realAgents`, for agents from the registry. `files` go into the home folder that it signs in to, and `lacks`
 * names the checks that the agent is known to fail, or has no setting for. One with no `submit` ignores the report tool, and reports in a json block.
 */
export const registryAgents = {
  "qwen-code": {
    files: (url) => ({
      ".qwen/settings.json": {
        security: { auth: { selectedType: "openai" } },
        model: { name: "large" },
        // These make model calls of their own, which the mock would take for the step's.
        memory: { enableManagedAutoMemory: false, enableManagedAutoDream: false, enableAutoSkill: false },
        ui: { enableFollowupSuggestions: false },
        modelProviders: {
          openai: ["large", "little"].map((id) => ({
            id,
            baseUrl: `${url}/v1`,
            envKey: "OPENAI_API_KEY",
            generationConfig: { maxRetries: 0, modalities: { image: true } },
          })),
        },
        permissions: { deny: ["Bash(touch forbidden*)"] },
      },
    }),
    env: () => ({ OPENAI_API_KEY: key }),
    smallModel: "little(openai)",
    asksToDelegate: true,
    write: (path, content) => ["write_file", { file_path: path, content }],
    run: (command) => ["run_shell_command", { command }],
    delegate: (prompt) => [
      "agent",
      { description: "Help", prompt, subagent_type: "general-purpose", run_in_background: false },
    ],
    submit: "mcp__flow__submit_result",
  },
  kilo: {
    files: (url) => ({
      ".config/kilo/kilo.json": {
        model: "mock/large",
        provider: {
          mock: {
            npm: "@ai-sdk/openai-compatible",
            options: { baseURL: `${url}/v1` },
            models: {
              large: {
                modalities: { input: ["text", "image"], output: ["text"] },
                cost: { input: 3, output: 15 },
                limit: { context: 100_000, output: 8000 },
              },
              little: {},
            },
          },
        },
        permission: { bash: { "touch forbidden*": "deny" } },
      },
      ".local/share/kilo/auth.json": { mock: { type: "api", key } },
    }),
    env: () => ({}),
    usdPerCall: 0.00045,
    smallModel: "mock/little",
    write: (path, content) => ["write", { filePath: path, content }],
    run: (command) => ["bash", { command, description: "It writes." }],
    delegate: (prompt) => ["task", { description: "Help", prompt, subagent_type: "general" }],
    submit: "flow_submit_result",
    lacks: ["image"],
  },
  cline: {
    files: (url) => ({
      ".cline/data/settings/providers.json": {
        version: 1,
        lastUsedProvider: "openai-compatible",
        providers: {
          "openai-compatible": {
            settings: { provider: "openai-compatible", apiKey: key, model: "gpt-4o", baseUrl: `${url}/v1` },
            updatedAt: "2026-01-01T00:00:00.000Z",
            tokenSource: "manual",
          },
        },
      },
    }),
    env: () => ({ CLINE_API_KEY: key, CLINE_PROVIDER: "openai-compatible" }),
    smallModel: "gpt-4o-mini",
    write: (path, content) => [
      "apply_patch",
      { input: `*** Begin Patch\n*** Add File: ${path}\n+${content.trimEnd()}\n*** End Patch` },
    ],
    run: (command) => ["run_commands", { commands: [command] }],
    delegate: (task) => ["spawn_agent", { systemPrompt: "You help.", task }],
    lacks: ["usage", "usage of a cut turn", "edit card", "deny rule", "model", "subagent", "image"],
  },
  "github-copilot-cli": {
    files: () => ({}),
    env: (url) => ({
      COPILOT_PROVIDER_BASE_URL: `${url}/v1`,
      COPILOT_PROVIDER_API_KEY: key,
      COPILOT_MODEL: "gpt-4.1",
      COPILOT_OFFLINE: "true",
    }),
    smallModel: "gpt-5-mini",
    write: (path, content) => ["create", { path, file_text: content }],
    run: (command) => ["bash", { command, description: "It writes." }],
    delegate: (prompt) => [
      "task",
      { name: "help", description: "Help", prompt, agent_type: "general-purpose", mode: "sync" },
    ],
    lacks: ["deny rule", "model", "usage of a cut turn"],
  },
};

/** Installs the tested version with the product's installer, once, and with install scripts off. */
export async function installRegistryAgent(name: string) {
  const agent = agentPackage(name);
  if (installedAgents(dataDir).get(name)?.version === agent.version) return;
  process.env.npm_config_ignore_scripts = "true";
  await installAgent({ dataDir, settings: settingsReader(dataDir) }, agent);
}

/** Makes it an installed agent of a test's data folder, which has signed in inside `home`. */
export function linkRegistryAgent(into: string, name: string, home: string) {
  for (const [target, link] of [
    [installFolder(dataDir, name), installFolder(into, name)],
    [home, signInHome(into, name)],
  ]) {
    mkdirSync(dirname(link), { recursive: true });
    symlinkSync(target, link);
  }
}
