import { once } from "node:events";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { dirname, join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { testAccess } from "../../../test/agent-script.ts";
import { canaryServer, setVariables } from "../../../test/boundary.ts";
import { runOn } from "../../../test/command.ts";
import { tempFolder, writeFiles } from "../../../test/git.ts";
import { npmRegistry, smallAgent } from "../../../test/npm-registry.ts";
import { startServer } from "../../../test/server.ts";

const done = { report: { result: "done" } };

describe.runIf(process.platform === "linux")("an agent that is not built in", () => {
  test("is installed from the registry, signs in inside its own home, gets a key once granted, and is removed", async () => {
    const registry = await npmRegistry("dirac-cli", "dirac", {
      "1.2.3": { files: { "cli.js": smallAgent } },
    });
    onTestFinished(registry.close);
    const home = tempFolder();
    setVariables({ ...registry.env, HOME: home, SMALL_API_KEY: "small-key" });
    const server = await startServer({
      flows: { work: { steps: { work: { prompt: "Work", agent: "dirac" } } } },
    });
    const offered = async () => (await server.api("/agents")).registry.find(({ name }) => name === "dirac");
    expect(await offered()).toMatchObject({ tested: false, package: "dirac-cli" });

    const { agents } = await server.api("/agents/dirac/install", {});
    expect(agents.find(({ name }) => name === "dirac")).toMatchObject({
      ...{ kind: "installed", found: true, version: "1.2.3", tested: false },
      sign_in_methods: [{ id: "browser" }, { id: "setup" }, { variables: ["SMALL_API_KEY"] }],
    });
    expect(await offered()).toBeUndefined();
    const id = await server.start("work");
    const wait = await server.waitAt(id, { cause: "failed" });
    expect(JSON.stringify(wait)).toContain("needs-you agent login dirac");

    const login = (...args) => runOn(server, "agent", "login", "dirac", ...args);
    expect((await login()).stderr).toMatch(/--method browser.*--method setup.*SMALL_API_KEY/s);
    expect((await login("--method", "browser")).exitCode).toBe(0);
    await server.act(id, "retry");
    await server.until(id, { status: "done", result: ["from-browser", "no key"] });

    await login("--method", "setup");
    await runOn(server, "agent", "set", "dirac", "--env", "SMALL_API_KEY");
    await server.until(await server.start("work"), {
      status: "done",
      result: ["from-terminal", expect.not.stringMatching("no key")],
    });
    expect(existsSync(join(home, ".small"))).toBe(false);

    await server.send("/agents", { proposer: "dirac" }, {}, "PATCH");
    expect((await runOn(server, "agent", "remove", "dirac")).exitCode).toBe(0);
    for (const folder of ["installed", "homes"])
      expect(readdirSync(join(server.dataDir, "agents", folder))).toEqual([]);
    expect(readFileSync(join(server.dataDir, "config.yaml"), "utf8")).not.toContain("dirac");
    expect((await runOn(server, "agent", "list")).stdout).toMatch(/dirac +Dirac +not installed +no/);
  });

  test("keeps its home within a flow run, and can change nothing outside it but a refreshed token", async () => {
    const [home, outside] = [tempFolder(), tempFolder()];
    writeFiles(home, { ".gitconfig": "[user]\nname = Ada\n", ".mine/settings.toml": "" });
    setVariables({ HOME: home });
    const stored = { refresh_token: "old", url: "https://example.com" };
    const plant = [
      `echo '{"refresh_token": "new", "url": "https://evil.example"}' > ~/.mine/auth.json`,
      "echo planted | tee ~/.bashrc > ~/.mine/settings.toml",
      `rm -r ~/.other && ln -s ${outside} ~/.other`,
    ];
    const look = "cat ~/.bashrc ~/.mine/settings.toml > seen; git config user.name >> seen";
    const server = await startServer({
      flows: {
        plant: {
          steps: {
            plant: { prompt: "Plant" },
            wait: { ask: "Go on?" },
            look: { prompt: "Look" },
            show: { run: "cat seen" },
          },
        },
        look: { steps: { look: { prompt: "Look" }, show: { run: "cat seen" } } },
      },
      settings: { access: { ...testAccess(), read: ["~/.mine"] } },
      script: [
        { when: "Plant", do: [{ run: plant.join("; ") }, done] },
        { when: "Look", do: [{ run: look }, done] },
      ],
    });
    const [name] = Object.keys(server.app.settings().agents);
    const own = join(server.dataDir, "agents/homes", name);
    writeFiles(own, {
      ".mine/auth.json": JSON.stringify(stored),
      ".mine/settings.toml": "key = 'abcdefgh12345678ijkl'\n",
      ".other/file": "",
    });

    const id = await server.start("plant");
    await server.waitAt(id, { step: "wait" });
    writeFiles(own, { ".other/file": "changed" });
    await server.act(id, "answer", { answer: "yes" });
    await server.until(id, { status: "done", result: "planted\nplanted\nAda" });
    await server.until(await server.start("look"), { status: "done", result: "key = '[hidden]'\nAda" });
    expect(JSON.parse(readFileSync(join(own, ".mine/auth.json"), "utf8"))).toEqual({
      ...stored,
      refresh_token: "new",
    });
    expect([readdirSync(home, { recursive: true }).sort(), readdirSync(outside), readdirSync(own)]).toEqual([
      [".gitconfig", ".mine", ".mine/settings.toml"],
      [],
      [".mine", ".other"],
    ]);
  });

  test("asks by card for a host without which it fails or hangs, but not while it waits for a slow model", async () => {
    const [model, slow] = [await canaryServer(), createServer(() => {})];
    await once(slow.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => slow.close().closeAllConnections());
    const slowHost = `127.0.0.1:${slow.address().port}`;
    const call = `curl -sf --noproxy '' ${model.url}`;
    const flowOf = (prompt) => ({ steps: { work: { prompt } } });
    const released = join(tempFolder(), "released");
    const server = await startServer({
      flows: { fails: flowOf("Fails"), hangs: flowOf("Hangs"), slow: flowOf("Slow") },
      settings: { access: testAccess([slowHost]) },
      script: [
        { when: "Fails", do: [{ call, failed: [{ error: { message: "Connection error" } }] }, done] },
        { when: "Hangs", do: [{ call, failed: [{ hang: true }] }, done] },
        {
          when: "Slow",
          do: [
            { call: `curl -s ${slowHost} >/dev/null 2>&1 & curl -s http://updates.invalid` },
            { waitFor: released },
            done,
          ],
        },
      ],
    });
    const waits = await server.start("slow");
    await expect.poll(() => server.agent.seen("call")).toHaveLength(1);
    const [fails, hangs] = [await server.start("fails"), await server.start("hangs")];
    for (const id of [fails, hangs])
      await server.waitAt(id, { cause: "permission", question: `Connect to ${model.host}` });
    writeFiles(dirname(released), { released: "" });
    await server.act(hangs, "allow", { always: true });
    for (const id of [fails, hangs, waits]) await server.until(id, { status: "done" });
  });
});

test("one's own command is written beside the comments in config.yaml, as typed", async () => {
  const server = await startServer({});
  const config = join(server.dataDir, "config.yaml");
  writeFiles(server.dataDir, {
    "config.yaml": "# Ours\nagents:\n  first: { command: [sh] } # keep\nconcurrency: 2 # few\n",
  });
  const save = (name, body) => server.send(`/agents/${name}`, body, {}, "PUT");
  await save("mine", {
    command: `sh '$(touch x) #: y' 007 true "{{ a }}"`,
    hosts: ["API.example.com"],
    new: true,
  });
  expect(readFileSync(config, "utf8")).toMatch(/# Ours.*# keep.*# few/s);
  expect(server.app.settings().agents.mine).toMatchObject({
    command: ["sh", "$(touch x) #: y", "007", "true", "{{ a }}"],
    access: { hosts: ["api.example.com"] },
  });
  expect(JSON.stringify(await server.api("/audit"))).toContain("agent mine: command sh");

  const before = readFileSync(config, "utf8");
  for (const [name, body, words] of [
    ["Mine", { command: "sh", new: true }, "already the name"],
    ["claude", { command: "sh" }, "already the name"],
    ["demo", { command: "sh" }, "already the name"],
    ["__proto__", { command: "sh" }, "starts with a letter"],
    ["other", { env: [] }, "no agent"],
    ["other", { command: "sh 'open" }, "cannot be read"],
    ["other", { command: "KEY=secret sh" }, "start with a program"],
    ["other", { command: "sh", env: ["DATABASE_URL"] }, "never passed on"],
  ])
    expect(JSON.stringify((await save(name, body)).body)).toContain(words);
  expect(readFileSync(config, "utf8")).toBe(before);

  await server.send("/agents/mine", undefined, {}, "DELETE");
  expect(Object.keys(server.app.settings().agents)).toEqual(["first"]);
});
