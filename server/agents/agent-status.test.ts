import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { temporaryFolder } from "../../test/agent-bench.ts";
import { settingsSchema } from "../settings/settings.ts";
import { agentStatus } from "./agent-status.ts";
import { chooseAgent } from "./list-agents.ts";

/** A machine with an empty home, no credentials, and only these programs. */
function machineWith(programs, config = {}) {
  const home = temporaryFolder();
  for (const program of programs) writeFileSync(join(home, program), "", { mode: 0o755 });
  onTestFinished(() => vi.unstubAllEnvs());
  for (const name of Object.keys(process.env)) {
    if (/^(ANTHROPIC|CLAUDE|OPENAI|CODEX|GEMINI|GOOGLE|XDG)_/.test(name)) vi.stubEnv(name, undefined);
  }
  vi.stubEnv("PATH", home).stubEnv("HOME", home);
  const setup = { dataDir: home, settings: () => settingsSchema.parse(config) };
  const status = () => agentStatus(setup);
  return { home, setup, status, of: (name) => status().find((agent) => agent.name === name) };
}

test("with nothing installed, each agent says how to install it, and the demo is never the default", () => {
  const { status, of, setup } = machineWith([]);
  expect(status().filter((agent) => agent.found)).toMatchObject([{ name: "demo", default: false }]);
  expect(of("demo").label).toContain("scripted");
  expect(of("gemini").fix).toContain("needs-you agent install gemini");
  expect(() => chooseAgent(setup)).toThrow("No agent is installed");
});

test.each(["claude", "codex"])("%s without its adapter is told just that", (name) => {
  const { of, setup } = machineWith([name]);
  expect(of(name).fix).toMatch(/is installed, but its ACP adapter .* is not. Run `needs-you agent install/);
  expect(() => chooseAgent(setup, name)).toThrow(of(name).fix);
});

test("sign-in is read from the agent's own files and from its variables", () => {
  const agents = { gemini: { env: { GEMINI_API_KEY: "key" } } };
  const { of, home } = machineWith(["codex-acp", "gemini", "opencode"], { agents });
  expect(of("codex")).toMatchObject({ found: true, signed_in: false, fix: expect.stringContaining("login") });
  mkdirSync(join(home, ".codex"));
  writeFileSync(join(home, ".codex", "auth.json"), '{"tokens": {}}');
  expect(of("codex")).toMatchObject({ signed_in: true, fix: null });
  expect(of("gemini").signed_in).toBe(true);
  expect(of("opencode")).toMatchObject({ signed_in: null, fix: null });
});

test("an empty variable does not move an agent's folder", () => {
  const { of, home } = machineWith(["codex-acp"]);
  vi.stubEnv("CODEX_HOME", "");
  mkdirSync(join(home, ".codex"));
  writeFileSync(join(home, ".codex", "auth.json"), '{"tokens": {}}');
  expect(of("codex").signed_in).toBe(true);
});

test.each([
  ["the first that is found", {}, "gemini"],
  ["the only one configured", { agents: { mine: { command: ["absent"] } } }, "mine"],
  [
    "the first configured that is found",
    { agents: { a: { command: ["absent"] }, b: { command: ["own"] } } },
    "b",
  ],
  ["the one named", { default_agent: "OpenCode" }, "opencode"],
])("the default agent is %s", (_name, config, name) => {
  const { status } = machineWith(["opencode", "gemini", "own"], config);
  expect(status().filter((agent) => agent.default)).toMatchObject([{ name }]);
});

test("an unknown name is refused with the names that there are", () => {
  expect(() => chooseAgent(machineWith([]).setup, "cluade")).toThrow(
    'no agent "cluade". Use one of claude, codex',
  );
});

test("a known agent is made to ask under any name", () => {
  const { setup } = machineWith(["npx"], {
    agents: { mine: { command: ["npx", "opencode-ai@1", "acp"] } },
  });
  expect(chooseAgent(setup).env.OPENCODE_CONFIG_CONTENT).toContain("opencode-plugin");
});
