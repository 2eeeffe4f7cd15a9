import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { beforeAll, expect, onTestFinished, test } from "vitest";
import { git, tempFolder } from "../../../test/git.ts";
import { program } from "../../../test/serve.ts";
import { spawnServer, startServer } from "../../../test/server.ts";

beforeAll(() => execa("npm", ["run", "build:server"]));

function cliOf({ url, token, cwd }) {
  return (...args) => {
    const env = { NEEDS_YOU_URL: url, NEEDS_YOU_TOKEN: token };
    const child = execa(process.execPath, [program, ...args.map(String)], { env, cwd, reject: false });
    onTestFinished(() => void child.kill("SIGKILL"));
    return child;
  };
}

/** Gives a way to read what a running command has printed so far. */
function heard(stream) {
  let text = "";
  stream.on("data", (chunk) => {
    text += chunk;
  });
  return () => text;
}

const gate = {
  args: { n: { type: "int", required: true }, loud: { type: "bool" } },
  steps: {
    first: { run: "echo one" },
    gate: { ask: "Go on?" },
    last: { run: "cat", stdin: "{{ args.n }} {{ args.loud }} {{ steps.gate.result }}" },
  },
};

test("run --wait shows progress and the wait, prints the result, and logs follows along", async () => {
  const server = await startServer({ flows: { gate } });
  const cli = cliOf(server);
  const running = cli("run", "gat", "n=3", "loud", "--wait", "--project", "shop");
  const progress = heard(running.stderr);
  await expect.poll(progress).toContain("needs-you answer 1 TEXT");
  const following = cli("logs", "#1", "--follow");
  expect((await cli("list", "--status", "waiting", "--project", "shop")).stdout).toMatch(
    /1 +gate +waiting +gate +Go on\?/,
  );
  expect((await cli("answer", 1, "yes", "please")).stdout).toContain("Done: answer “yes please”.");

  expect(await running).toMatchObject({ exitCode: 0, stdout: "3 true yes please" });
  expect(progress()).toMatch(/first: done[\s\S]*owner answered[\s\S]*gate #1 has ended as done/);
  expect((await following).stdout).toMatch(
    /^== first \(run \d+\)\none\n== last \(run \d+\)\n3 true yes please$/,
  );
  expect(JSON.parse((await cli("show", 1, "--json")).stdout)).toEqual(await server.get(1));
  expect((await cli("flows")).stdout).toMatch(/^gate +project +n \[loud\]/m);
});

test("branches lists what --base can name, and says so outside git", async () => {
  const server = await startServer({ git: true });
  git(server.projectDir, "branch", "release");
  expect((await cliOf(server)("branches")).stdout).toBe("* main\n  release");
  expect((await cliOf(await startServer({}))("branches")).stderr).toContain("needs a git repository");
});

test("run --wait shows a wait at any depth below it, and none of another flow run's", async () => {
  const calling = (flow, args = {}) => ({ steps: { call: { flow, with: args } } });
  const flows = {
    top: calling("middle"),
    middle: calling("ask", { question: "Deep?" }),
    other: calling("ask", { question: "Other?" }),
  };
  const server = await startServer({ flows });
  const running = cliOf(server)("run", "top", "--wait");
  const progress = heard(running.stderr);
  await expect.poll(progress).toContain("ask #3 needs you");
  await server.start("other");
  await expect.poll(async () => (await server.api("/flow-runs?status=waiting")).items).toHaveLength(2);
  await server.act(3, "answer", { answer: "yes" });
  expect(await running).toMatchObject({ stdout: "yes", stderr: expect.not.stringContaining("Other?") });
});

test("run names all the problems at once, and exits with the flow run's outcome", async () => {
  const flows = {
    gate,
    broken: "description: D\nstep: {}",
    bad: { steps: { a: { run: "false", on_fail: "fail" } } },
  };
  const cli = cliOf(await startServer({ flows }));
  const [wrong, broken, failed] = await Promise.all([
    cli("run", "gate", "loud=maybe"),
    cli("run", "broken", "n=1"),
    cli("run", "bad", "--wait", "--json"),
  ]);
  expect(wrong).toMatchObject({
    exitCode: 1,
    stdout: "",
    stderr: expect.stringMatching(/loud must be.*\nn is required/),
  });
  expect(broken.stderr).toContain("broken.yaml:2:1");
  expect([failed.exitCode, JSON.parse(failed.stdout).status]).toEqual([1, "failed"]);
});

test("a command means the project of the current folder, and says which where there are several", async () => {
  const server = await startServer({ flows: { gate } });
  const path = join(tempFolder(), "blog");
  mkdirSync(join(path, "posts"), { recursive: true });
  await server.api("/projects", { path });
  const [inside, outside] = [cliOf({ ...server, cwd: join(path, "posts") }), cliOf(server)];

  expect((await inside("run", "ask", "question=Go?")).stdout).toMatch(/^Started ask #1 in blog:/);
  expect((await inside("run", "gate", "n=1")).stderr).toContain("Those are the flows in blog.");
  expect((await outside("run", "gate", "n=1")).stdout).toMatch(/^Started gate #2 in shop:/);
  expect((await outside("show", 1)).stdout).toMatch(/^ +project +blog$/m);
  expect((await inside("list")).stdout).toMatch(/2 +shop +gate.*\n1 +blog +ask/);
});

test("an action is for the wait that it names; to allow or take without one, a terminal confirms and a script is refused", async () => {
  const server = await startServer({
    flows: {
      loop: {
        budget: { tokens: 10 },
        steps: {
          a: { run: "false", max_runs: 1 },
          b: { prompt: "Work", permissions: "ask", next: "a" },
          c: { set: { n: 1 } },
        },
      },
    },
    script: [
      {
        when: "You are the Proposer",
        do: [{ report: { action: "go_to", step: "b", proposal: "Skip it." } }],
      },
      {
        do: [
          { ask: { command: "ls" } },
          { ask: { command: "rm x" } },
          { usage: { tokens: 20 } },
          { report: { result: 1 } },
        ],
      },
    ],
  });
  const cli = cliOf(server);
  const id = await server.start("loop");
  async function at(fields, ...args) {
    await server.waitAt(id, fields);
    const { exitCode, stdout, stderr } = await cli(args[0], id, ...args.slice(1));
    return exitCode === 0 ? stdout : `refused: ${stderr}`;
  }
  /** A script is shown the card and refused, and told which option to add. */
  async function named(fields, ...args) {
    const [, option, number] = /^refused.*add (--\S+) (\d+)\.$/s.exec(await at(fields, ...args));
    return at(fields, ...args, option, number);
  }
  const { wait_id } = await server.waitAt(id);
  expect(await at({ cause: "failed" }, "take")).toMatch(/^refused.*no proposal/);
  await at({ cause: "failed" }, "retry");
  expect(await at({ cause: "failed" }, "go-to", "c", "--wait-id", wait_id)).toMatch(
    /^refused.*owner already retried/,
  );
  await at({ cause: "failed" }, "propose");
  expect(await at({ proposal: { action: "go_to" } }, "take", "--run-id", 1)).toMatch(/^refused.*replaced/);
  expect(await named({ cause: "failed" }, "take")).toContain("Done: go to b.");
  await named({ question: expect.stringContaining("ls") }, "allow");
  expect(await at({ question: expect.stringContaining("rm x") }, "allow")).toMatch(/^refused.* {2}rm x\n/s);
  const atTerminal = (reply, action) =>
    execa("script", ["-qec", `${process.execPath} ${program} ${action} ${id}`, "/dev/null"], {
      env: { NEEDS_YOU_URL: server.url, NEEDS_YOU_TOKEN: server.token },
      input: `${reply}\n`,
      reject: false,
    });
  expect(await atTerminal("n", "allow")).toMatchObject({
    exitCode: 1,
    stdout: expect.stringContaining("rm x"),
  });
  expect((await atTerminal("y", "allow")).stdout).toContain("Done: allow");
  // These say all that they do, whichever card they meet.
  expect(await at({ cause: "run_limit" }, "more", 3)).toContain("Done");
  expect(await at({ cause: "budget" }, "more-budget", "--tokens", 100)).toContain("Done");
  await at({ cause: "failed" }, "stop");
  const actions = (await server.history(id)).filter(({ actor_id }) => actor_id);
  expect(actions.map(({ type }) => type).join(" ")).toBe(
    "started retry propose go_to allow allow more_runs more_budget stop",
  );
  expect(actions.find(({ type }) => type === "more_runs").runs).toBe(3);
});

test("a script answers a later question only if it names the wait", async () => {
  const server = await startServer({
    flows: { two: { steps: { a: { ask: "Test?" }, b: { ask: "Deploy?" } } } },
  });
  const cli = cliOf(server);
  const id = await server.start("two");
  expect((await cli("answer", id, "yes")).exitCode).toBe(0);
  const { wait_id } = await server.waitAt(id, { step: "b" });
  expect((await cli("answer", id, "yes")).stderr).toMatch(new RegExp(`Deploy\\?.*--wait-id ${wait_id}`, "s"));
  await server.waitAt(id, { step: "b" });
});

test("an agent's text cannot send control sequences to the terminal", async () => {
  const text = "\x1b[31mred\x1b]0;title\x07\x9b2J\u202e\rover";
  const server = await startServer({
    script: [{ when: "Go", do: [{ say: text }, { report: { question: text } }] }],
  });
  const cli = cliOf(server);
  const id = await server.start("task", { prompt: "Go" });
  await server.waitAt(id, { proposing: false });
  const outputs = await Promise.all([
    cli("show", id),
    cli("logs", id),
    cli("list"),
    cli("show", id, "--json"),
  ]);
  for (const { stdout } of outputs) {
    expect(stdout).toContain("red\\u001b]0;title");
    expect(stdout).not.toMatch(/[^\P{Cc}\n]|\u202e/u);
  }
  expect(JSON.parse(outputs[3].stdout).needs_you.question).toBe(text);
});

test("ask outlasts a restart and prints only the answer; a stop fails it, and Ctrl-C withdraws it", async () => {
  const server = await spawnServer();
  const cli = cliOf(server);
  async function ask(...args) {
    const child = cli("ask", ...args);
    const said = heard(child.stderr);
    await expect.poll(said).toMatch(/flow-runs\/\d+/);
    return { child, said, id: Number(/flow-runs\/(\d+)/.exec(said())[1]) };
  }
  const deploy = await ask("Deploy {{ now }}?", "--options", "yes, no");
  await server.kill();
  await expect.poll(deploy.said).toContain("Still waiting");
  expect((await cli("list")).stderr).toContain(`No server answers at ${server.url} (ECONNREFUSED)`);
  await server.restart();
  await server.waitAt(deploy.id, {
    question: "Deploy {{ now }}?",
    options: ["yes", "no"],
    proposal_error: null,
  });
  expect((await cli("answer", deploy.id, "maybe")).stderr).toBe(
    "needs-you: The answer must be one of: yes, no.",
  );
  await server.act(deploy.id, "answer", { answer: "no" });
  expect(await deploy.child).toMatchObject({ exitCode: 0, stdout: "no" });

  const [stopped, left] = await Promise.all([ask("Why?"), ask("Still there?")]);
  await server.act(stopped.id, "stop");
  expect(await stopped.child).toMatchObject({ exitCode: 2, stdout: "" });
  left.child.kill("SIGINT");
  expect(await left.child).toMatchObject({ exitCode: 130, stdout: "" });
  expect((await server.get(left.id)).status).toBe("stopped");
});

test("a missing token, a wrong one and a wrong address are each named", async () => {
  const server = await startServer();
  const errorWith = async (change) => (await cliOf({ ...server, ...change })("list")).stderr;
  expect(await errorWith({ token: "" })).toContain("NEEDS_YOU_TOKEN is not set");
  expect(await errorWith({ token: "ny_wrong" })).toContain("unknown or was revoked");
  expect(await errorWith({ url: server.url.replace("http", "ftp") })).toContain("NEEDS_YOU_URL must be");
});

test("try-now ends a pause, and usage prints CSV", async () => {
  const server = await startServer({
    flows: { one: { steps: { work: { prompt: "Work" } } } },
    script: [
      { times: 1, do: [{ limit: Date.now() + 3600_000 }] },
      { do: [{ usage: { usd: 0.5, tokens: 9 } }, { report: { result: "ok" } }] },
    ],
  });
  const cli = cliOf(server);
  const id = await server.start("one");
  await server.until(id, { run: { paused: { reason: expect.any(String) } } });
  await cli("try-now", id);
  await server.until(id, { status: "done" });
  expect((await cli("usage", "--project", "shop")).stdout).toContain(`"shop","one",${id},0.5,"reported",9,`);
});

test("pause, message, withdraw and resume reach the agent", async () => {
  const server = await startServer({
    flows: { one: { steps: { work: { prompt: "Work" } } } },
    script: [{ when: "Use tabs", do: [{ report: { result: "ok" } }] }, { do: [{ hang: true }] }],
  });
  const cli = cliOf(server);
  const id = await server.start("one");
  expect((await cli("pause", id)).stdout).toContain("needs you at work (paused)");
  const { stdout } = await cli("message", id, "Use", "spaces");
  await cli(...stdout.split("needs-you ")[1].trim().split(" "));
  await cli("resume", id, "Use", "tabs");
  await server.until(id, { status: "done" });
  expect(server.agent.prompts().join()).not.toContain("Use spaces");
});
