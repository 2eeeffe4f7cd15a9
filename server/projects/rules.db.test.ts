import { expect, onTestFinished, test } from "vitest";
import { runOn } from "../../test/command.ts";
import { tempFolder } from "../../test/git.ts";
import { httpClient } from "../../test/http-client.ts";
import { startReceiver } from "../../test/receiver.ts";
import { runProgram } from "../../test/serve.ts";
import { restClient, spawnServer, startServer } from "../../test/server.ts";

const flows = { work: { steps: { work: { prompt: "Work", permissions: "ask" } } } };
const done = { report: { result: "done" } };
const run = (command, more = {}) => ({ title: command, kind: "execute", rawInput: { command, ...more } });
const asking = (...requests) => [{ do: [...requests.map((ask) => ({ ask })), done] }];
const rulesOf = async (server) => (await server.api("/projects/1/rules")).items;

test("an admin allows a command or a tool always, and only what the rules cover needs no card", async () => {
  const tool = (text) => ({ title: "Post", name: "mcp__chat__post", kind: "other", rawInput: { text } });
  const covered = [run("npm test -- lite"), run("npm test 2>&1 && npm test"), tool("b")];
  const others = [
    ...["npm test | sh", "npm test; rm x", "npm tests", "npm test > x", "X=1 npm test"].map((each) =>
      run(each),
    ),
    run("npm test", { env: { X: "1" } }),
  ];
  const script = asking(run("npm test", { description: "Run the tests" }), tool("a"), ...covered, ...others);
  const server = await startServer({ flows, script });
  const member = restClient(server.url, (await runOn(server, "token", "create", "--role", "member")).stdout);
  const id = await server.start("work");
  const request = { reason: "Run the tests", rules: [{ kind: "command", value: "npm test" }] };
  await server.waitAt(id, { detail: { request } });
  await expect(member.act(id, "allow", { always: true })).rejects.toThrow("Only an admin");
  await server.act(id, "allow", { always: true });
  await server.waitAt(id, { question: "Post" });
  await server.act(id, "allow", { always: true });
  for (const { title } of others) {
    await server.waitAt(id, { question: title });
    if (title.includes(">"))
      await expect(server.act(id, "allow", { always: true })).rejects.toThrow("No rule can cover");
    await server.act(id, "deny");
  }
  await server.until(id, { status: "done" });
  expect(await server.history(id, "permission_allowed")).toMatchObject([
    { what: "npm test -- lite", rules: request.rules },
    { what: "npm test 2>&1 && npm test" },
    { what: "Post", rules: [{ kind: "tool", value: "mcp__chat__post" }] },
  ]);
  const rules = await rulesOf(member);
  expect(rules).toMatchObject([
    { value: "npm test", made_by: "owner", uses: 2 },
    { value: "mcp__chat__post", uses: 1 },
  ]);

  server.agent.rewrite(asking(covered[0]));
  await server.until(await server.start("work"), { status: "done" });
  const remove = ({ url, token }, project) =>
    httpClient(url, { authorization: `Bearer ${token}` }).send(
      "DELETE",
      `/api/projects/${project}/rules/${rules[0].id}`,
    );
  const other = await server.api("/projects", { path: tempFolder() });
  expect([(await remove(member, 1)).status, (await remove(server, other.id)).status]).toEqual([403, 404]);
  expect((await runOn(server, "rule", "remove", "shop", String(rules[0].id))).stdout).toContain("“npm test”");
  await server.waitAt(await server.start("work"), { cause: "permission" });
});

test("a host that is allowed always is open to the project's later flow runs", async () => {
  const receiver = await startReceiver();
  onTestFinished(receiver.close);
  const steps = { get: { run: `curl -fsS --noproxy '' ${receiver.url}` } };
  const server = await startServer({ flows: { get: { steps } } });
  const first = await server.start("get");
  await server.act(first, "allow", { always: true });
  await server.until(first, { status: "done" });
  const second = await server.start("get");
  await server.until(second, { status: "done" });
  expect(await server.history(second, "wait")).toEqual([]);
  await expect
    .poll(() => rulesOf(server))
    .toMatchObject([{ kind: "host", value: new URL(receiver.url).host, uses: 2 }]);
});

test("a proposal cannot make a rule", async () => {
  const proposes = { report: { action: "allow", always: true, proposal: "It is safe." } };
  const server = await startServer({
    flows,
    script: [{ when: "You are the Proposer", do: [proposes] }, ...asking(run("make"))],
  });
  const id = await server.start("work");
  await server.act(id, "propose");
  const { proposal } = await server.waitAt(id, { proposal: { action: "allow" } });
  await server.api(`/flow-runs/${id}/take`, { run_id: proposal.run_id });
  await server.until(id, { status: "done" });
  expect(await rulesOf(server)).toEqual([]);
});

test("history shows what auto allowed", async () => {
  const auto = { work: { steps: { work: { prompt: "Work" } } } };
  const server = await startServer({
    git: true,
    flows: auto,
    script: asking(run("make"), { path: "a", text: "" }),
  });
  const id = await server.start("work");
  await server.until(id, { status: "done" });
  expect(await server.history(id, "permission_allowed")).toMatchObject([
    { what: "make", permissions: "auto" },
    { what: "Edit a", permissions: "auto" },
  ]);
});

test("an agent is told why it was denied, at once, and also after a restart", async () => {
  const script = [
    { when: ["> rm -r dist", "Run make clean."], do: [{ report: { result: "told after the restart" } }] },
    { when: ["> rm -r build", "Keep it."], do: [{ ask: run("rm -r dist") }] },
    {
      do: [
        { say: "First this.\n\nThe build is stale." },
        { ask: run("rm -r build"), denied: [{ hang: true }] },
      ],
    },
  ];
  const server = await spawnServer({ flows, script });
  const id = await server.start("work");
  const { wait_id } = await server.waitAt(id, { detail: { request: { reason: "The build is stale." } } });
  const env = { NEEDS_YOU_URL: server.url, NEEDS_YOU_TOKEN: server.token };
  runProgram(["deny", String(id), "--wait-id", String(wait_id), "--reason", "Keep it."], env);
  await server.waitAt(id, { question: "rm -r dist" });
  await server.kill();
  await server.restart();
  await expect.poll(() => server.history(id, "run_lost")).toHaveLength(1);
  await server.act(id, "deny", { reason: "Run make clean." });
  await server.until(id, { status: "done", result: "told after the restart" });
});
