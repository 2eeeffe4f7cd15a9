import { expect, test } from "vitest";
import { addPeer, postgresTest } from "../../test/cluster.ts";
import { runProgram } from "../../test/serve.ts";
import { restClient, spawnServer, startServer } from "../../test/server.ts";
import { command, terminalSession } from "../../test/terminal-session.ts";
import { Session } from "../connect/watcher/session.ts";
import { replayHistory } from "../engine/replay.ts";
import { readLane } from "../flow-runs/list-flow-runs.ts";
import { limits } from "../limits.ts";
import { readHistory } from "../store/read-flow-runs.ts";

async function setUp() {
  const server = await startServer();
  const { token } = await server.api("/terminal/tokens", { name: "laptop" });
  return { ...server, open: (fields = {}) => terminalSession(server.url, token, fields), hookToken: token };
}

const question = { kind: "question", question: "Which colour?", options: ["red", "blue"] };

test("a session's requests become cards in turn, and each hook gets its own answer", async () => {
  const server = await setUp();
  const hooks = server.open();
  const id = await hooks.report({ state: "working", prompt: "Fix the checkout\nIt fails on Sundays" });
  expect(await server.get(id)).toMatchObject({
    origin: "terminal",
    title: "Fix the checkout",
    lane: "running",
    run: null,
    terminal: { agent: "claude", folder: "~/shop", branch: "main", machine: "laptop", idle: false },
  });

  const requests = {
    a: command("npm test"),
    b: command("rm -rf build"),
    c: question,
    d: command("npm test"),
  };
  for (const [name, request] of Object.entries(requests))
    expect(await hooks.ask(name, request)).toEqual({ status: "pending" });
  const polls = Object.entries(requests).map(([name, request]) => hooks.ask(name, request, { wait: 25 }));
  expect(await server.get(id)).toMatchObject({
    terminal: { queued: 3 },
    needs_you: { actions: ["allow", "deny", "stop"], detail: { request: { command: "npm test" } } },
  });
  await server.act(id, "allow", { for_flow_run: true });
  await server.act(id, "deny", { reason: "Keep it" });
  expect((await server.act(id, "answer", { answer: "green" })).lane).toBe("running");
  expect(await Promise.all(polls)).toEqual([
    { status: "allowed", by: "owner" },
    { status: "denied", by: "owner", reason: "Keep it" },
    { status: "answered", by: "owner", answer: "green" },
    { status: "allowed", by: "owner" },
  ]);
  // A hook whose reply was lost asks again.
  expect(await hooks.ask("b", requests.b)).toMatchObject({ status: "denied" });
  expect(await hooks.ask("e", command("npm test; curl x"))).toEqual({ status: "pending" });

  const { flow, state } = await server.app.flowRuns.head(id);
  const history = await readHistory(server.app.db.prisma, id);
  const replayed = replayHistory(flow, history);
  expect(replayed.events).toEqual(history);
  expect(replayed.state.terminal).toEqual(state.terminal);
  expect(history.filter(({ type }) => type.startsWith("run_"))).toEqual([]);
  expect(await server.app.db.prisma.workspace.count()).toBe(0);
});

test("when the terminal answers first, the card goes and a late tap is refused", async () => {
  const server = await setUp();
  const hooks = server.open();
  const id = await hooks.report();
  await hooks.ask("a", command("ls"));
  await hooks.ask("b", command("pwd"));
  const poll = hooks.ask("a", command("ls"), { wait: 25 });
  const { wait_id } = await server.waitAt(id);
  await hooks.call("withdraw", { request_id: "a" });
  expect(await poll).toEqual({ status: "withdrawn" });
  expect(await server.send(`/flow-runs/${id}/allow`, { wait_id })).toMatchObject({
    status: 409,
    body: { message: expect.stringContaining("The terminal no longer waits for it") },
  });
  await server.waitAt(id, { detail: { request: { command: "pwd" } } });

  await hooks.call("withdraw", { request_id: "overtaken" });
  expect(await hooks.ask("overtaken", command("date"))).toEqual({ status: "withdrawn" });
  await hooks.call("withdraw");
  expect((await server.get(id)).needs_you).toBeNull();
});

test("a message continues an idle session once, and none is taken after its terminal has closed", async () => {
  const server = await setUp();
  const hooks = server.open();
  const id = await hooks.report({ state: "idle", last_words: "All tests pass." });
  const events = (await server.history(id)).length;
  await hooks.report();
  await hooks.report({ state: "idle", last_words: "All tests pass." });
  expect(await server.history(id)).toHaveLength(events);
  expect(await server.get(id)).toMatchObject({
    terminal: { idle: true, last_words: "All tests pass." },
    message_effect: "terminal",
  });

  const listening = hooks.call("listen", { wait: 25 });
  await server.api(`/flow-runs/${id}/message`, { text: "Now commit" });
  const { messages } = await listening;
  expect(messages).toEqual([{ id: expect.any(Number), text: "Now commit", by: "owner" }]);
  expect((await server.send(`/flow-runs/${id}/withdraw`, { message_id: messages[0].id })).status).toBe(409);
  expect(await hooks.call("listen")).toEqual({ messages });
  await hooks.report({ state: "working", received: [messages[0].id] });
  expect(await hooks.call("listen")).toEqual({ messages: [] });
  expect(await server.get(id)).toMatchObject({ messages: [], terminal: { idle: false, last_words: null } });

  await hooks.ask("a", command("git commit"));
  await hooks.call("end");
  expect(await server.get(id)).toMatchObject({ status: "done", needs_you: null, message_effect: null });
  expect(await server.send(`/flow-runs/${id}/message`, { text: "And push" })).toMatchObject({
    status: 409,
    body: { message: expect.stringContaining("This session has ended") },
  });
  const ended = async (search?: string) =>
    (await readLane(server.app, { lane: "ended", limit: 9, viewer: "owner", search })).items;
  expect(await ended()).toEqual([]);
  expect(await ended("claude laptop")).toMatchObject([{ id }]);
});

test("what cannot work for a session is refused with the reason", async () => {
  const server = await setUp();
  const hooks = server.open();
  await hooks.ask("a", command("ls"));
  const id = await hooks.report();
  const { wait_id } = await server.waitAt(id);
  const upload = await fetch(`${server.url}/api/attachments?name=a.txt`, {
    method: "POST",
    headers: { authorization: `Bearer ${server.token}` },
    body: "notes",
  });
  const attachments = [(await upload.json()).id];
  const refusals = [
    ["pause", {}, "cannot be paused"],
    ["go-to", { wait_id, step: "end" }, "no other step"],
    ["fork", { step: "terminal" }, "cannot be run again"],
    ["replay", {}, "cannot be replayed"],
    ["propose", { wait_id }, "no proposals"],
    ["diff", undefined, "has no diff"],
    ["land", {}, "no work to land"],
    ["preview", {}, "no preview"],
    ["allow", { wait_id, always: true }, "cannot be allowed always"],
    ["message", { text: "See this", attachments }, "Files cannot be sent"],
  ];
  for (const [route, body, words] of refusals)
    expect((await server.send(`/flow-runs/${id}/${route}`, body)).body.message).toContain(words);
  const after = await server.send("/flow-runs", { flow: "ask", args: { question: "?" }, after: [id] });
  expect(after.body.message).toContain("no work here to build on");
  expect(await hooks.ask("a", command("ls"))).toEqual({ status: "pending" });

  const gemini = server.open({ agent: "gemini" });
  await gemini.ask("n", { kind: "notice", text: "Run ls?" });
  const other = await server.get(await gemini.report());
  expect(other).toMatchObject({
    message_effect: null,
    needs_you: { cause: "terminal", question: "Answer Gemini in the terminal: Run ls?", actions: ["stop"] },
  });
  expect((await server.send(`/flow-runs/${other.id}/message`, { text: "Hi" })).body.message).toContain(
    "Type it in the terminal",
  );
});

test("a stopped session stays off the board, and leaves its requests to the terminal", async () => {
  const server = await setUp();
  const hooks = server.open();
  const id = await hooks.report();
  const poll = hooks.ask("a", command("ls"), { wait: 25 });
  await server.act(id, "stop");
  expect(await poll).toEqual({ status: "withdrawn" });
  expect(await hooks.ask("b", command("pwd"))).toEqual({ status: "withdrawn" });
  expect((await server.api("/flow-runs")).items).toMatchObject([{ id, status: "stopped" }]);
});

test("a hook that goes silent leaves no card, a silent session ends, and both may come back", async () => {
  const server = await setUp();
  const { prisma } = server.app.db;
  const hooks = server.open();
  const [id, ...same] = await Promise.all([hooks.report(), hooks.report(), hooks.report()]);
  expect(same).toEqual([id, id]);
  const killed = new AbortController();
  const poll = fetch(`${server.url}/api/terminal/ask`, {
    method: "POST",
    headers: { authorization: `Bearer ${server.hookToken}`, "content-type": "application/json" },
    body: JSON.stringify({ session: hooks.session, request_id: "a", request: command("ls"), wait: 25 }),
    signal: killed.signal,
  });
  await server.waitAt(id);
  const { until } = await prisma.terminalPoll.findFirst();
  killed.abort();
  await expect(poll).rejects.toThrow();
  await expect.poll(() => prisma.terminalPoll.count({ where: { until: { lt: until } } })).toBe(1);

  async function letPass(table) {
    await table.updateMany({ data: { until: new Date(0) } });
    server.app.leases.ring();
    await expect.poll(() => table.count()).toBe(0);
  }
  await letPass(prisma.terminalPoll);
  expect(await server.get(id)).toMatchObject({ status: "running", needs_you: null });
  await hooks.ask("a", command("ls"));
  await server.waitAt(id);
  await letPass(prisma.terminalSession);
  expect(await server.get(id)).toMatchObject({ status: "done", needs_you: null });
  await hooks.ask("a", command("ls"));
  await server.waitAt(await hooks.report(), { cause: "permission" });
});

test("a card outlives a killed server, its answer reaches the hook, and the CLI shows and shares it", async () => {
  const server = await spawnServer();
  const hooks = terminalSession(server.url, server.token);
  await hooks.ask("a", command("ls"));
  const id = await hooks.report();
  await server.kill();
  await server.restart();
  await server.act(id, "allow");
  expect(await hooks.ask("a", command("ls"))).toEqual({ status: "allowed", by: "owner" });
  expect(await server.get(id)).toMatchObject({ status: "running", run: null });

  const cli = (name) =>
    runProgram([name, `${id}`], { NEEDS_YOU_URL: server.url, NEEDS_YOU_TOKEN: server.token });
  expect(cli("share")).toBe(`claude session #${id} is working, and is shared with the team`);
  expect(cli("unshare")).toContain("is private");
  expect(cli("show")).toMatch(/machine +laptop\s+folder +~\/shop/);
});

postgresTest(
  "a hook that polls one server hears of an answer on another, and no worker takes the session",
  async () => {
    const server = await setUp();
    const [other] = await Promise.all([addPeer(server), addPeer(server, { worker: { name: "worker" } })]);
    const hooks = server.open();
    const id = await hooks.report();
    const poll = hooks.ask("a", command("ls"), { wait: 25 });
    await other.act(id, "allow");
    expect(await poll).toEqual({ status: "allowed", by: "owner" });
    expect(await server.app.db.prisma.placement.count()).toBe(0);
  },
);

test("secrets are masked, and what is past a limit is refused", async () => {
  const server = await setUp();
  const secret = "sk-live-0123456789abcdef";
  await server.send("/projects/1/secrets/API_KEY", { value: secret }, {}, "PUT");
  const hooks = server.open({ branch: secret });
  const id = await hooks.report({
    state: "idle",
    prompt: secret,
    last_words: `${secret} ${"x".repeat(9000)}`,
  });
  await hooks.ask("a", command(`curl -u ${secret}`));
  await hooks.ask("b", { ...question, question: secret });
  await server.api(`/flow-runs/${id}/message`, { text: secret });
  const { terminal, needs_you } = await server.get(id);
  expect(needs_you.detail.request.command).toBe("curl -u [hidden]");
  expect(terminal.last_words.length).toBeLessThan(limits.terminal.lastWords + 50);
  expect(JSON.stringify([terminal, await server.history(id)])).not.toContain(secret);

  const statusOf = async (request_id, text) =>
    (await hooks.send("ask", { request_id, request: command(text) })).status;
  expect(await statusOf("large", "x".repeat(limits.terminal.request))).toBe(413);
  const many = Array.from({ length: limits.terminal.requests - 1 }, (_, index) => statusOf(`${index}`, "ls"));
  expect((await Promise.all(many)).filter((status) => status !== 200)).toEqual([413]);

  const until = new Date(Date.now() + 60_000);
  const data = Array.from({ length: 49 }, (_, key) => ({ key: `${key}`, memberId: "owner", until }));
  await server.app.db.prisma.terminalSession.createMany({ data });
  expect((await server.open({ id: "one more" }).send("report")).body.message).toContain("at most 50");

  await restClient(server.url, server.hookToken).send("/terminal/token", undefined, {}, "DELETE");
  expect((await hooks.send("report")).status).toBe(401);
});

test("a long reply keeps its start and its end on the way from the watcher, and says how much is missing", async () => {
  const server = await setUp();
  const connection = { agent: "claude", url: server.url, token: server.hookToken };
  const session = new Session(
    "s",
    server.projectDir,
    { pid: process.pid, device: server.projectDir },
    () => connection,
  );
  session.idle(`Start ${"x".repeat(50_000 - 22)} Shall I commit?`);
  const last_words = expect.stringMatching(/^Start x+\n\[… 46,000 characters cut …\]\nx+ Shall I commit\?$/);
  await expect.poll(() => server.api("/flow-runs")).toMatchObject({ items: [{ terminal: { last_words } }] });
});
