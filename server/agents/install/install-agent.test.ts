import { once } from "node:events";
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { execa } from "execa";
import { expect, onTestFinished, test, vi } from "vitest";
import { temporaryFolder } from "../../../test/agent-bench.ts";
import { scriptedAgent } from "../../../test/agent-script.ts";
import { settingsSchema } from "../../settings/settings.ts";
import { agentStatus } from "../agent-status.ts";
import { claude } from "../known/claude.ts";
import { knownAgents } from "../known/known-agents.ts";
import { chooseAgent } from "../list-agents.ts";
import { startedStatus } from "../started-status.ts";
import { installAgent } from "./install-agent.ts";

/** A registry on loopback. Each version's program is a stub until its install script has copied `source` over it. */
async function registryWith(sources) {
  const folder = temporaryFolder();
  const server = createServer(({ url }, response) =>
    response.end(
      url.endsWith(".tgz")
        ? readFileSync(join(folder, url))
        : JSON.stringify({ name: claude.npmPackage, versions, "dist-tags": {} }),
    ),
  );
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  const address = `http://127.0.0.1:${server.address().port}`;
  const versions = {};
  mkdirSync(join(folder, "package"));
  for (const [version, source] of Object.entries(sources)) {
    const manifest = {
      name: claude.npmPackage,
      version,
      type: "module",
      bin: { [claude.command[0]]: "cli.js" },
      scripts: { postinstall: "cp real.js cli.js" },
    };
    const files = { "package.json": JSON.stringify(manifest), "cli.js": "", "real.js": source };
    for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, "package", name), text);
    await execa("tar", ["czf", `${version}.tgz`, "package"], { cwd: folder });
    versions[version] = { ...manifest, dist: { tarball: `${address}/${version}.tgz` } };
  }
  onTestFinished(() => vi.unstubAllEnvs());
  vi.stubEnv("npm_config_registry", address).stubEnv("NPM_CONFIG_REGISTRY", address);
  vi.stubEnv("npm_config_cache", join(folder, "cache")).stubEnv("npm_config_update_notifier", "false");
}

const setupWith = (config) => {
  const dataDir = temporaryFolder();
  return { dataDir, settings: () => settingsSchema.parse(config) };
};

test("an agent is installed into the data folder and runs on our Node, and a broken version does not replace it", async () => {
  const [, script, folder] = scriptedAgent([]).command;
  const working = `process.argv[2] = ${JSON.stringify(folder)}; await import(${JSON.stringify(script)});`;
  await registryWith({ "0.49.0": working, [claude.version]: "console.error('Not built');" });
  const setup = setupWith({});

  await installAgent(setup.dataDir, { ...claude, version: "0.49.0" });
  await expect(installAgent(setup.dataDir, claude)).rejects.toThrow(/was not installed.*Not built/);

  expect(readdirSync(join(setup.dataDir, "agents/installed"))).toEqual(["claude"]);
  expect(chooseAgent(setup, "claude").command).toEqual([process.execPath, expect.stringMatching(/cli\.js$/)]);
  expect(agentStatus(setup)[0]).toMatchObject({
    found: true,
    version: "0.49.0",
    installable: claude.version,
    fix: expect.stringContaining("older than the tested"),
  });
});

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
