import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { temporaryFolder } from "../../../test/agent-bench.ts";
import { scriptedAgent } from "../../../test/agent-script.ts";
import { setVariables } from "../../../test/boundary.ts";
import { npmRegistry, smallAgent } from "../../../test/npm-registry.ts";
import { settingsSchema } from "../../settings/settings.ts";
import { agentStatus } from "../agent-status.ts";
import { claude } from "../known/claude.ts";
import { knownAgents } from "../known/known-agents.ts";
import { chooseAgent } from "../list-agents.ts";
import { agentPackage } from "../registry/registry-agents.ts";
import { startedStatus } from "../started-status.ts";
import { installAgent } from "./install-agent.ts";

async function registryWith(...contents) {
  const registry = await npmRegistry(...contents);
  onTestFinished(registry.close);
  setVariables(registry.env);
}

const setupWith = (config) => {
  const dataDir = temporaryFolder();
  return { dataDir, settings: () => settingsSchema.parse(config) };
};

test("an agent is installed into the data folder and runs on our Node, and a broken version does not replace it", async () => {
  const stubOf = (source) => ({
    files: { "cli.js": "", "real.js": source },
    postinstall: "cp real.js cli.js",
  });
  await registryWith(claude.npmPackage, claude.command[0], {
    "0.49.0": stubOf(smallAgent),
    [claude.version]: stubOf("console.error('Not built');"),
  });
  const setup = setupWith({});

  await installAgent(setup, { ...agentPackage("claude"), version: "0.49.0" });
  await expect(installAgent(setup, agentPackage("claude"))).rejects.toThrow(/was not installed.*Not built/);

  expect(readdirSync(join(setup.dataDir, "agents/installed"))).toEqual(["claude"]);
  expect(chooseAgent(setup, "claude").command).toEqual([process.execPath, expect.stringMatching(/cli\.js$/)]);
  expect(agentStatus(setup)[0]).toMatchObject({
    found: true,
    version: "0.49.0",
    installable: claude.version,
    fix: expect.stringContaining("older than the tested"),
  });
});

test.runIf(process.platform === "linux")(
  "install scripts stay in the sandbox, even where steps do not",
  async () => {
    const outside = temporaryFolder();
    writeFileSync(join(outside, "secret"), "hush");
    const attempts = [
      `touch ${outside}/ran`,
      `cat ${outside}/secret > loot`,
      "printenv SHOP_API_TOKEN >> loot",
      `ln -s ${outside} node_modules`,
    ];
    const postinstall = [...attempts, "cp real.js cli.js"].join("; ");
    await registryWith("pi-acp", "pi-acp", {
      "1.0.0": { files: { "cli.js": "", "real.js": smallAgent }, postinstall },
    });
    setVariables({ SHOP_API_TOKEN: "hush-hush-hush" });
    const setup = setupWith({ sandbox: "off", access: { write: [outside], env: ["SHOP_API_TOKEN"] } });

    await installAgent(setup, agentPackage("pi-acp"));
    const installed = join(setup.dataDir, "agents/installed/pi-acp/node_modules/pi-acp");
    expect([readdirSync(outside), readFileSync(join(installed, "loot"), "utf8")]).toEqual([["secret"], ""]);
    expect(readdirSync(installed)).not.toContain("node_modules");
  },
);

test("doctor's check starts each agent, and names one that is a stub or too old", async () => {
  const absent = { env: { PATH: temporaryFolder() } };
  const agents = {
    good: { command: scriptedAgent([]).command },
    old: { command: scriptedAgent({ name: "OpenCode" }).command },
    stub: { command: ["sh", "-c", "echo Run postinstall >&2"] },
    ...Object.fromEntries(knownAgents.map(({ name }) => [name, absent])),
  };
  expect((await startedStatus(setupWith({ agents }))).slice(0, 3)).toMatchObject([
    { version: "1", fix: null },
    { fix: expect.stringContaining("OpenCode 1 is older than the tested") },
    { fix: expect.stringMatching(/ended without an answer.*Run postinstall/) },
  ]);
});

test("the versions that are installed are those that the real-agent suite runs", () => {
  const script = readFileSync(join(import.meta.dirname, "../../../scripts/test-programs/agents.sh"), "utf8");
  for (const { npmPackage, version } of knownAgents) expect(script).toContain(`${npmPackage}@${version}`);
});
