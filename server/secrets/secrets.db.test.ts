import { hash } from "node:crypto";
import { join } from "node:path";
import { execa } from "execa";
import { expect, inject, onTestFinished, test } from "vitest";
import { addPeer, postgresTest } from "../../test/cluster.ts";
import { runOn } from "../../test/command.ts";
import { tempFolder, writeFiles } from "../../test/git.ts";
import { httpClient } from "../../test/http-client.ts";
import { startReceiver } from "../../test/receiver.ts";
import { program, runProgram } from "../../test/serve.ts";
import { spawnServer, startServer } from "../../test/server.ts";
import { startTeam } from "../../test/team.ts";

const madeUp = (seed) => hash("sha256", seed, "hex").slice(0, 32);
const value = madeUp("project");
const [head, tail] = [value.slice(0, 13), value.slice(13)];
const admin = ({ url, token }) => httpClient(url, { authorization: `Bearer ${token}` });
const keep = (server) => admin(server).send("PUT", "/api/projects/1/secrets/SHOP_TOKEN", { value });

/** Every row of every table but the secrets' own. */
async function storedText({ db: { prisma } }) {
  const tables = Object.keys(prisma).filter((name) => prisma[name]?.findMany && name !== "projectSecret");
  const rows = await Promise.all(tables.map((name) => prisma[name].findMany()));
  return JSON.stringify(rows, (_key, each) => (typeof each === "bigint" ? String(each) : each));
}

test("only an admin keeps secrets, and nobody reads one back", async () => {
  const { owner, join, app } = await startTeam();
  const member = await join("ada", "member");
  const [list, path] = ["/api/projects/1/secrets", "/api/projects/1/secrets/SHOP_TOKEN"];
  const saved = await owner.send("PUT", path, { value });
  expect(saved.body).toEqual({ name: "SHOP_TOKEN" });
  const tries = [member.send("PUT", path, { value }), member.send("DELETE", path), member.get(list)];
  expect((await Promise.all(tries)).map(({ status }) => status)).toEqual([403, 403, 403]);
  expect((await owner.get(list)).body.items).toEqual([
    { name: "SHOP_TOKEN", set_by: "owner", set_at: expect.any(String) },
  ]);
  expect(await storedText(app)).not.toContain(value);

  for (const [name, text, problem] of [
    ["1A", value, "variable's name"],
    ["PATH", value, "sets itself"],
    ["PIN", "1234", "at least 6"],
    ["BIG", value.repeat(3000), "64 KB"],
    ["NUL", `${value}\0`, "NUL"],
  ]) {
    const { status, body } = await owner.send("PUT", `${list}/${name}`, { value: text });
    expect([status, body.message]).toEqual([400, expect.stringContaining(problem)]);
    expect(body.message).not.toContain(head);
  }
  expect((await owner.send("DELETE", path)).status).toBe(200);
  expect((await owner.send("DELETE", path)).status).toBe(404);
  expect((await owner.get("/api/audit")).body.items.slice(0, 2)).toMatchObject([
    { action: "secret_removed", detail: "shop: SHOP_TOKEN" },
    { action: "secret_set", detail: "shop: SHOP_TOKEN" },
  ]);
});

test("set-up, commands and agents get a secret, and it is in nothing that is stored, shown or sent", async () => {
  const inHalves =
    "printenv SHOP_TOKEN | head -c 13; echo between >&2; sleep 0.2; printenv SHOP_TOKEN | tail -c +14";
  const steps = {
    print: { run: `${inHalves}; echo "$SHOP_TOKEN" | base64; cp made "from-$SHOP_TOKEN"` },
    agent: { prompt: "Work", permissions: "ask" },
    // The error keeps the last 16 KB of the output, and that cut falls inside the secret.
    cut: {
      run: `printf %s "$SHOP_TOKEN"; head -c ${16 * 1024 - tail.length} /dev/zero | tr '\\0' .; exit 1`,
    },
  };
  const script = [
    { when: "## Answer", do: [{ submit: { result: { [value]: `is ${value}` } } }] },
    {
      do: [
        { run: "echo $SHOP_TOKEN | tee by-agent" },
        ...[
          { say: head },
          { think: value },
          { stderr: head },
          { say: tail },
          { stderr: tail },
          { plan: [value] },
        ],
        { ask: { command: `curl -u me:${value}` } },
        { report: { question: `Use ${value}?`, options: [value, "no"] } },
      ],
    },
  ];
  const server = await startServer({ git: true, flows: { flow: { steps } }, script });
  const receiver = await startReceiver();
  onTestFinished(receiver.close);
  await server.api("/outgoing-webhooks", { name: "Pager", url: receiver.url });
  await admin(server).send("PATCH", "/api/projects/1", { setup: "echo set-up $SHOP_TOKEN | tee made" });
  await keep(server);

  const id = await server.start("flow");
  await server.waitAt(id, { cause: "permission", question: "curl -u me:[hidden]" });
  await server.act(id, "allow");
  await server.waitAt(id, { question: "Use [hidden]?", options: ["[hidden]", "no"] });
  await server.act(id, "answer", { answer: "no" });
  await server.waitAt(id, { cause: "failed" });
  expect((await server.get(id)).steps).toMatchObject({
    print: { result: "[hidden]\n[hidden]" },
    agent: { result: { "[hidden]": "is [hidden]" } },
    cut: { error: expect.stringMatching(/^exit code 1\n\[hidden\]\.\./) },
  });
  expect(server.agent.seen("run")).toMatchObject([{ output: `${value}\n` }]);

  const diff = await server.api(`/flow-runs/${id}/diff`);
  expect(diff.files).toMatchObject([
    { path: "by-agent", hunks: [{ lines: [{ text: "[hidden]" }] }] },
    { path: "from-[hidden]", hunks: [{ lines: [{ text: "set-up [hidden]" }] }] },
  ]);
  const sent = () => receiver.calls.map(({ body }) => body).join();
  await expect.poll(sent).toContain("exit code 1");
  const stored = await storedText(server.app);
  expect(stored).toContain("set-up [hidden]");
  expect((stored + sent()).match(new RegExp(`.{0,80}(${head}|${tail}).{0,40}`, "g"))).toBeNull();
});

test("a secret that a person types is not stored", async () => {
  const flow = {
    args: { text: { type: "string" } },
    steps: { ask: { ask: "Use {{ args.text }}?" }, work: { prompt: "Work", permissions: "ask" } },
  };
  const script = [{ times: 1, do: [{ ask: { command: "ls" } }] }, { do: [{ report: { result: "done" } }] }];
  const server = await startServer({ flows: { flow }, script });
  await keep(server);
  const start = { flow: "flow", args: { text: `first ${value}` }, title: value, hold: true };
  const { id } = await server.api("/flow-runs", start);
  await admin(server).send("PATCH", `/api/flow-runs/${id}`, { args: { text: value }, title: `New ${value}` });
  await server.api(`/flow-runs/${id}/start`, {});
  await server.waitAt(id, { question: "Use [hidden]?" });
  await server.api(`/flow-runs/${id}/message`, { text: `Try ${value}` });
  await server.act(id, "answer", { answer: `Yes, ${value}`, note: value });
  await server.waitAt(id, { cause: "permission" });
  await server.act(id, "deny", { reason: `Use ${value}` });
  await server.until(id, { status: "done", steps: { ask: { result: "Yes, [hidden]" } } });
  expect(await storedText(server.app)).not.toContain(head);
});

test("a token from config.yaml that a person types stays masked while that file has a mistake", async () => {
  const flow = { steps: { first: { ask: "First?" }, second: { ask: "Second?" } } };
  const forges = { "forge.test": { kind: "gitea", token: value } };
  const server = await startServer({ flows: { flow }, settings: { forges } });
  const id = await server.start("flow");
  await server.waitAt(id, { question: "First?" });
  writeFiles(server.app.dataDir, { "config.yaml": "concurrency: many" });
  await server.act(id, "answer", { answer: `Use ${value}` });
  await server.until(id, { steps: { first: { result: "Use [hidden]" } } });
});

test("the server's and the agents' own credentials are masked, and ordinary values are not", async () => {
  const keys = ["variable", "forge", "sign-in", "proxy", "agent", "cargo", "pip", "maven"].map(madeUp);
  const home = tempFolder();
  writeFiles(home, { ".credentials.json": JSON.stringify({ claudeAiOauth: { accessToken: keys[2] } }) });
  writeFiles(home, {
    ".cargo/credentials.toml": `[registry]\ntoken = "${keys[5]}"`,
    ".pip/pip.conf": `[global]\nindex-url = https://me:${keys[6]}@mirror.test/simple`,
    ".m2/settings.xml": `<server><password>${keys[7]}</password></server>`,
  });
  const ordinary = { MAX_TOKENS: "1000000", DB_PASSWORD: "postgres", SSH_KEY: "/srv/.ssh/id_ed25519" };
  const server = await spawnServer({
    env: {
      ...ordinary,
      ANTHROPIC_API_KEY: keys[0],
      HOME: home,
      CARGO_HOME: join(home, ".cargo"),
      CLAUDE_CONFIG_DIR: home,
      MIRROR: `https://me:${keys[3]}@mirror.test`,
    },
    settings: {
      forges: { "forge.test": { kind: "gitea", token: keys[1] } },
      agents: { scripted: { command: ["true"], env: { MODEL_KEY: keys[4] } } },
    },
    files: { found: [...keys, ...Object.values(ordinary)].join(" ") },
    flows: { flow: { steps: { print: { run: "cat found" } } } },
  });
  await server.until(await server.start("flow"), {
    result: "[hidden] ".repeat(keys.length) + Object.values(ordinary).join(" "),
  });
});

test("a sign-in token that is refreshed while an agent works is masked in that same run", async () => {
  const [home, refreshed] = [tempFolder(), madeUp("refreshed")];
  const signIn = (accessToken) => writeFiles(home, { ".credentials.json": JSON.stringify({ accessToken }) });
  signIn(madeUp("first"));
  const repeating = Array(600)
    .fill([{ say: `It is ${refreshed}.` }, { run: "sleep 0.1" }])
    .flat();
  const server = await spawnServer({
    env: { CLAUDE_CONFIG_DIR: home },
    flows: { flow: { steps: { work: { prompt: "Work" } } } },
    script: [{ do: repeating }],
  });
  const id = await server.start("flow");
  await expect.poll(() => server.agent.prompts()).toHaveLength(1);
  const { run } = await server.get(id);

  signIn(refreshed);
  const log = async () => JSON.stringify(await server.api(`/flow-runs/${id}/runs/${run.id}/log`));
  await expect.poll(log).toContain("It is [hidden].");
});

const usesSecret = {
  flow: { steps: { print: { run: 'echo "$SHOP_TOKEN" $(printf %s "$SHOP_TOKEN" | wc -c)' } } },
};

postgresTest("a worker gets a secret, and masks it", async () => {
  const server = await startServer({ runner: false, flows: usesSecret });
  await addPeer(server, { worker: { name: "far" } });
  await keep(server);
  await server.until(await server.start("flow"), { result: "[hidden] 32" });
});

test.runIf(!inject("postgresTemplate"))("a backup brings a secret back", async () => {
  const server = await spawnServer({ flows: usesSecret });
  const backup = join(tempFolder(), "backup.db");
  await keep(server);
  runProgram(["backup", backup, "--data", server.dataDir]);
  await admin(server).send("DELETE", "/api/projects/1/secrets/SHOP_TOKEN");
  await server.kill("SIGTERM");
  runProgram(["restore", backup, "--replace", "--data", server.dataDir]);
  await server.restart();
  await server.until(await server.start("flow"), { result: "[hidden] 32" });
});

test("the command line sets a secret from its input, for that project alone", async () => {
  const flows = { flow: { steps: { print: { run: 'printf %s "$SHOP_TOKEN" | wc -c' } } } };
  const server = await startServer({ flows });
  await server.api("/projects", { path: tempFolder(), name: "other" });
  const set = (project) =>
    execa(process.execPath, [program, "secret", "set", project, "SHOP_TOKEN", "--data", server.dataDir], {
      env: { DATABASE_URL: server.databaseUrl ?? "" },
      input: `${value}\n`,
    });
  await set("other");
  await server.until(await server.start("flow"), { result: "0" });
  await set("shop");
  await server.until(await server.start("flow"), { result: "32" });
  expect((await runOn(server, "secret", "remove", "shop", "SHOP_TOKEN")).stdout).toBe("Removed SHOP_TOKEN.");
  expect((await runOn(server, "secret", "list", "other")).stdout).toMatch(/^SHOP_TOKEN +command line/);
});
