import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { runOn } from "../../test/command.ts";
import { tempFolder } from "../../test/git.ts";
import { writeSite } from "../../test/site.ts";
import { startTeam } from "../../test/team.ts";

const models = { local: { url: "http://127.0.0.1:9/v1", model: "small", api_key: "a-model-key" } };

function problemsIn({ stdout }) {
  const { roles, checks } = JSON.parse(stdout);
  return Object.fromEntries(
    [...roles, ...checks].flatMap(({ name, problem }) => (problem ? [[name, problem]] : [])),
  );
}

test("doctor passes a machine that is ready, shows no secret, and makes no database", async () => {
  const site = writeSite(
    { dataDir: tempFolder(), projectDir: tempFolder() },
    { settings: { models, proposer: "local" } },
  );
  const { exitCode, stdout } = await runOn(site, "doctor");
  expect(stdout).toMatch(/Default agent +scripted[\s\S]*Proposer +local[\s\S]*Git +\d+\.\d+[\s\S]*Ready/);
  expect(exitCode).toBe(0);
  expect(stdout + (await runOn(site, "doctor", "--json")).stdout).not.toContain("a-model-key");
  expect(readdirSync(site.dataDir)).toEqual(["config.yaml"]);
});

test("doctor fails a model that a built-in agent hides, and an interpreter that does not exist", async () => {
  const settings = { models: { Gemini: models.local }, chat: { interpreter: "nobody" } };
  const site = writeSite({ dataDir: tempFolder(), projectDir: tempFolder() }, { settings });
  expect(problemsIn(await runOn(site, "doctor", "--json"))).toEqual({
    Model: expect.stringContaining("never used"),
    Interpreter: expect.stringContaining('no agent "nobody"'),
  });
});

test("doctor names every problem at once, each with its cure", async () => {
  const dataDir = tempFolder();
  writeFileSync(
    join(dataDir, "config.yaml"),
    "concurency: 2\nforges: { a.example: { kind: gitea, token:a-forge-token, a-forge-token-with-no-key-at-all } }\n",
  );
  writeFileSync(join(dataDir, "needs-you.db"), "not a database, though long enough");
  const result = await runOn({ dataDir, env: { PATH: tempFolder() } }, "doctor", "--json");
  expect(result.exitCode).toBe(1);
  expect(problemsIn(result)).toEqual({
    "Default agent": expect.stringContaining("No agent is installed"),
    Sandbox: expect.stringContaining("sandbox: off"),
    Git: expect.stringContaining("Install it"),
    Database: expect.stringContaining("not a database"),
    Settings: expect.stringMatching(/config\.yaml:1:1: .*concurrency/),
  });
  expect(JSON.parse(result.stdout).agents[0].fix).toContain("needs-you agent install");
  expect(result.stdout).not.toContain("a-forge-token");
});

test("an admin chooses the agents, and a choice that cannot work is refused whole", async () => {
  const { app, owner } = await startTeam({ settings: { models } });
  const change = async (fields) => (await owner.send("PATCH", "/api/agents", fields)).body;
  expect((await change({ proposer: "local", concurrency: 2 })).settings).toMatchObject({
    proposer: "local",
    concurrency: 2,
  });
  expect((await change({ default_agent: "local", concurrency: 3 })).message).toMatch(/cannot run steps/);
  expect((await change({ orchestrator: "nobody" })).message).toMatch(/no agent "nobody"/);
  await change({ proposer: null });
  expect(app.settings()).toMatchObject({ default_agent: "scripted", concurrency: 2, models });
  expect(app.settings().proposer).toBeUndefined();
  expect((await owner.get("/api/audit")).body.items[0]).toMatchObject({
    action: "settings_changed",
    detail: "proposer: not set",
  });
});
