import { expect, onTestFinished, test } from "vitest";
import { z } from "zod";
import { startChat } from "../../test/chat.ts";
import { users } from "../../test/chat-group.ts";
import { pushDevice } from "../../test/push-device.ts";
import { startReceiver } from "../../test/receiver.ts";
import { restClient } from "../../test/server.ts";
import { startTeam } from "../../test/team.ts";
import { command, terminalSession } from "../../test/terminal-session.ts";
import { appRouter } from "../api/router.ts";
import { createOwnerToken } from "../auth/tokens.ts";
import { routes } from "../http/routes.ts";

/** It is in everything that Ada's session says. */
const MARK = "zebra";
const question = { kind: "question", question: `Which ${MARK}?` };
const procedures = Object.entries(appRouter._def.procedures);

async function setUp(settings = {}) {
  const team = await startTeam({ settings });
  const [ada, bo] = [await team.join("Ada", "member"), await team.join("Bo", "member")];
  const hookToken = await team.tokenOf(ada, "terminal");
  const hooks = terminalSession(team.url, hookToken.token, { folder: MARK, branch: MARK, machine: MARK });
  const admin = restClient(team.url, await createOwnerToken(team.app, "admin"));
  return { ...team, ada, bo, hookToken, hooks, admin };
}

/** The least input that a schema takes, with the session's id for every number. */
function sample(schema, id) {
  const { type, properties, required = [], items, ...rest } = schema.anyOf?.[0] ?? schema;
  if (type === "object") return Object.fromEntries(required.map((key) => [key, sample(properties[key], id)]));
  if (type === "array") return [sample(items, id)];
  return rest.enum?.[0] ?? { integer: id, number: id, boolean: true }[type] ?? "ask";
}

/** Calls of every query, and of every mutation that could name a flow run. Those of `agents` go out to npm. */
function callsOf(id) {
  return procedures.flatMap(
    ([
      path,
      {
        _def: { type, inputs },
      },
    ]) => {
      const schema = inputs[0] && z.toJSONSchema(inputs[0], { io: "input", unrepresentable: "any" });
      const has = (field) => field in (schema?.properties ?? {});
      const input = schema && sample(schema, id);
      const names = ["id", "after", "flow_runs"].some(has);
      if (type === "subscription" || path.startsWith("agents.") || (type === "mutation" && !names)) return [];
      const variants = [
        has("after") && type === "mutation" ? { ...input, after: [id], args: { question: "?" } } : input,
        ...["needs_you", "running", "ended"].map((lane) => has("lane") && { ...input, lane }),
        ...[MARK, `#${id}`].map((search) => has("search") && { ...input, search, lane: "needs_you" }),
        has("flow") && type === "query" && { ...input, flow: "claude session", lane: "ended" },
        has("project") && type === "query" && { ...input, project: 0, lane: "needs_you" },
      ];
      return variants.flatMap((each) => (each === false ? [] : { path, type, input: each }));
    },
  );
}

const timeless = (body) => JSON.stringify(body, null, 1).replaceAll(/\d\d:\d\d:\d\d\.\d+Z/g, "");

async function repliesTo(browser, id) {
  const replies = {};
  for (const { path, type, input } of callsOf(id)) {
    const url = `/api/trpc/${path}`;
    const query = input ? `?input=${encodeURIComponent(JSON.stringify(input))}` : "";
    const { status, body } = await (type === "query" ? browser.get(url + query) : browser.post(url, input));
    replies[`${path} ${JSON.stringify(input)}`] = { status, body, named: input?.id === id };
  }
  for (const { path, method, access } of routes()) {
    if (method !== "GET" || access === "open" || /^\/api\/(agents|openapi)/.test(path)) continue;
    const { status, body } = await browser.get(path.replace(":name", "ask").replaceAll(/:\w+/g, id));
    const shown = path === "/api/metrics" ? body.match(/^needs_you_(ended_)?flow_runs.*/gm) : body;
    replies[path] = { status, body: shown, named: path.includes(":id") };
  }
  return replies;
}

test("no route tells another member or an admin anything of a private session, or lets them change it", async () => {
  const { app, ada, bo, owner, hooks, admin, url, hookToken, tokenOf } = await setUp();
  // Past the ids of the tokens and projects, which the walk would otherwise change.
  const asks = Array.from({ length: 9 }, () => admin.start("ask", { question: "Which one?" }));
  const id = Math.max(...(await Promise.all(asks))) + 1;
  const mcp = await tokenOf(bo, "agent");
  const before = [await repliesTo(bo, id), await repliesTo(owner, id)];

  expect(await hooks.report({ state: "idle", prompt: MARK, last_words: MARK })).toBe(id);
  await hooks.ask("a", question);
  const first = (await ada.get(`/api/flow-runs/${id}`)).body.needs_you;
  await ada.post(`/api/flow-runs/${id}/answer`, { wait_id: first.wait_id, answer: MARK });
  await ada.post(`/api/flow-runs/${id}/message`, { text: MARK });
  await hooks.ask("b", question);
  const closed = terminalSession(url, hookToken.token, { id: "closed", folder: MARK });
  await closed.report();
  await closed.call("end");
  const { version } = await app.flowRuns.head(id);

  const after = [await repliesTo(bo, id), await repliesTo(owner, id)];
  for (const [index, replies] of after.entries()) {
    for (const [call, { status, body, named }] of Object.entries(replies)) {
      expect(JSON.stringify(body), call).not.toContain(MARK);
      // Any other reply must be as it was before the session began.
      if (named && status === 404) continue;
      // The audit log says who did what, without the words. The database takes more disk.
      if (!/audit|disk/.test(call))
        expect.soft(timeless(body), call).toEqual(timeless(before[index][call].body));
    }
  }
  expect((await app.flowRuns.head(id)).version).toBe(version);
  // A mutation whose sample is refused as invalid proves nothing, so each is also sent the id alone.
  for (const [path, { _def }] of procedures.filter(([, { _def }]) => _def.type === "mutation")) {
    if (_def.meta?.openapi?.path.startsWith("/flow-runs/{id}") || /^(waits|messages)\./.test(path))
      await expect(bo.mutate(path, { id }), path).rejects.toThrow(`There is no flow run ${id}.`);
  }
  const call = {
    jsonrpc: "2.0",
    id: 1,
    method: "tools/call",
    params: { name: "get_flow_run", arguments: { id } },
  };
  const { body } = await mcp.post("/api/mcp", call, { accept: "application/json, text/event-stream" });
  expect(JSON.stringify(body)).toContain(`There is no flow run ${id}.`);

  const own = (await ada.get(`/api/flow-runs?search=${MARK}`)).body.items;
  expect(own).toHaveLength(2);
  const counts = (browser) => browser.get("/api/trpc/board.counts?input={}");
  expect((await counts(ada)).body.result.data.needs_you).toBe(10);
  // A session has no project, run or workspace, and no route may trip over that.
  for (const [call, { status }] of Object.entries(await repliesTo(ada, id)))
    expect(status, call).toBeLessThan(500);
});

test("a terminal token is refused by every route but those for hooks, which reach only its owner's sessions", async () => {
  const { hookToken, hooks, bo, tokenOf, url, ada } = await setUp();
  for (const { method, path, access } of routes()) {
    if (access === "open" || path.startsWith("/api/terminal/")) continue;
    const { status } = await hookToken.send(
      method === "ALL" ? "POST" : method,
      path.replaceAll(/:\w+/g, "1"),
    );
    expect(status, path).toBe(403);
  }
  for (const [path, { _def }] of procedures) {
    const reply = await (_def.type === "mutation" ? hookToken.post : hookToken.get)(`/api/trpc/${path}`);
    expect(JSON.stringify(reply.body), path).toContain("A terminal token works only");
  }
  const forHooks = routes().flatMap(({ path }) => (path.startsWith("/api/terminal/") ? path.slice(14) : []));
  expect(forHooks.sort()).toEqual(["ask", "end", "listen", "report", "token", "tokens", "withdraw"]);
  expect((await hookToken.post("/api/terminal/tokens", { name: "more" })).body.token).toBeNull();

  await hooks.ask("a", command("ls"));
  const bos = terminalSession(url, (await tokenOf(bo, "terminal")).token, hooks.session);
  expect(await bos.report()).not.toBe(await hooks.report());
  await bos.call("end");
  expect(await hooks.ask("a", command("ls"))).toEqual({ status: "pending" });

  const forADay = await tokenOf(ada, "member", 1);
  await forADay.post("/api/terminal/tokens", { name: "laptop" });
  const [made, maker] = (await ada.query("tokens.list")).items;
  expect(made).toMatchObject({ name: "laptop", role: "terminal", expires_at: maker.expires_at });
  await ada.mutate("tokens.revoke", { id: hookToken.id });
  expect((await hooks.send("report")).status).toBe(401);
});

test("only its owner shares a session, and boards hear of it only while they may see it", async () => {
  const { app, ada, bo, owner, hooks, admin } = await setUp();
  const leave = new AbortController();
  onTestFinished(() => leave.abort());
  const [adas, bos] = [ada, bo].map((member) => {
    const ids = [];
    void (async () => {
      for await (const change of app.watchers.watch(leave.signal, member.id)) ids.push(...(change.ids ?? []));
    })();
    return ids;
  });
  await hooks.ask("a", command("ls"));
  const id = await hooks.report();
  const post = async (browser, name, body = {}) =>
    (await browser.post(`/api/flow-runs/${id}/${name}`, body)).body;
  const { wait_id } = (await ada.get(`/api/flow-runs/${id}`)).body.needs_you;
  expect((await post(ada, "claim", { wait_id, member_id: bo.id })).message).toContain("Share it first");
  const open = await admin.start("ask", { question: "Lunch?" });
  await expect.poll(() => [adas.includes(id), bos]).toEqual([true, [open]]);

  expect((await post(ada, "share")).terminal.shared).toBe(true);
  await expect.poll(() => bos).toContain(id);
  expect((await post(owner, "unshare")).message).toBe("Only Ada can change who sees this session.");
  expect((await post(bo, "claim", { wait_id })).needs_you.owner.name).toBe("Bo");
  expect((await bo.get("/api/flow-runs?cause=permission")).body.items).toMatchObject([{ id }]);
  expect((await post(ada, "unshare")).needs_you.owner).toBeNull();
  expect((await post(bo, "allow", { wait_id })).error).toBe("not_found");
  await post(ada, "share");
  await post(bo, "allow", { wait_id, for_flow_run: true });
  expect(await hooks.ask("a", command("ls"))).toEqual({ status: "allowed", by: "Bo" });
  expect(await hooks.ask("b", command("ls"))).toMatchObject({ status: "allowed" });
  await post(ada, "unshare");
  expect(await hooks.ask("c", command("ls"))).toEqual({ status: "pending" });
});

/** Lets the time pass for which notices are held, and waits until all have gone out or been dropped. */
async function letQuietEnd({ db: { prisma }, outbox }) {
  const where = { status: "pending", type: { not: "reminder" } };
  await prisma.delivery.updateMany({ where, data: { dueAt: new Date() } });
  outbox.wake();
  await expect.poll(() => prisma.delivery.count({ where })).toBe(0);
}

test("push reaches only the owner, once they have left the keyboard; webhooks hear only of shared sessions", async () => {
  const service = await startReceiver();
  onTestFinished(service.close);
  const { app, ada, owner, hooks, admin } = await setUp({ push_services: [service.url] });
  const [adas, admins] = [pushDevice(service), pushDevice(service)];
  await ada.mutate("push.subscribe", { name: "Phone", subscription: adas.subscription });
  await owner.mutate("push.subscribe", { name: "Phone", subscription: admins.subscription });
  const events = ["wait.opened", "wait.settled", "flow_run.ended"];
  await admin.api("/outgoing-webhooks", { name: "Log", url: `${service.url}/hook`, events });
  const hooked = () => service.calls.filter(({ path }) => path === "/hook");
  const heldFor = async () => {
    const { dueAt, createdAt } = await app.db.prisma.delivery.findFirst({ where: { type: "wait" } });
    return (dueAt - createdAt) / 1000;
  };

  await hooks.ask("a", command("ls"), { away: 600 });
  expect(await heldFor()).toBeLessThanOrEqual(10);
  await hooks.ask("a", command("ls"), { away: 0 });
  expect(await heldFor()).toBeGreaterThanOrEqual(45);
  await hooks.call("withdraw");
  await letQuietEnd(app);
  expect(service.calls).toEqual([]);

  await hooks.ask("b", command("pwd"));
  await letQuietEnd(app);
  expect(adas.messages()).toMatchObject([{ body: "Run a command\n$ pwd", waiting: 1 }]);
  expect(service.calls).toHaveLength(1);
  expect((await admin.api("/deliveries")).items).toMatchObject([{ flow_run_id: null }]);
  await admin.start("ask", { question: "Lunch?" });
  await letQuietEnd(app);
  expect(admins.messages()).toMatchObject([{ body: "Lunch?", waiting: 1 }]);

  await ada.post(`/api/flow-runs/${await hooks.report()}/share`);
  await letQuietEnd(app);
  expect([adas.calls().length, admins.calls().length, hooked().length]).toEqual([2, 2, 2]);
});

test("a group chat learns of a session only once it is shared, even from its owner", async () => {
  const chat = await startChat("telegram");
  const hooks = terminalSession(chat.url, chat.token);
  await hooks.ask("a", command(MARK));
  const id = await hooks.report();
  const { wait_id } = await chat.waitAt(id);
  await letQuietEnd(chat.app);
  expect(await chat.say("list")).toEqual(["Nothing needs you, and nothing is running."]);
  for (const text of [`show ${id}`, `allow ${id}`, `message ${id} hello`])
    expect(await chat.say(text)).toEqual([`There is no flow run ${id}.`]);
  const tap = () => chat.repliesTo(chat.group.tap(`${id}:${wait_id}:allow`));
  expect(await tap()).toEqual([`Nothing was done. There is no flow run ${id}.`]);
  expect(JSON.stringify(chat.group.messages)).not.toContain(MARK);

  await chat.api(`/flow-runs/${id}/share`, {});
  await chat.quiet();
  expect(chat.group.messages.at(-1).text).toContain(MARK);
  await tap();
  expect(await hooks.ask("a", command(MARK))).toMatchObject({ status: "allowed" });
});

test("a member's private chat with the Telegram bot gets their own cards, and nobody else's", async () => {
  const service = await startReceiver();
  onTestFinished(service.close);
  const members = { [users.ada]: "Ada" };
  const telegram = {
    bot_token: "42:token",
    secret: "secret",
    chat_id: users.ada,
    api_url: service.url,
    members,
  };
  const { app, url, hooks, admin } = await setUp({ chat: { telegram } });
  await terminalSession(url, admin.token).ask("a", command("the admin's"));
  await hooks.ask("a", command("Ada's"));
  await app.db.prisma.delivery.updateMany({ data: { dueAt: new Date() } });
  app.outbox.wake();
  await expect.poll(() => service.calls.length).toBeGreaterThan(0);
  expect(JSON.parse(service.calls[0].body)).toMatchObject({
    chat_id: users.ada,
    text: expect.stringContaining("Ada's"),
  });
});

test("what a teammate sent or decided does not reach the agent once the session is private again", async () => {
  const { ada, bo, hooks } = await setUp();
  await hooks.ask("a", command("ls"));
  const id = await hooks.report();
  const post = (browser, name, body = {}) => browser.post(`/api/flow-runs/${id}/${name}`, body);
  const heard = async () => (await hooks.call("listen")).messages.map(({ text }) => text);
  await post(ada, "share");
  await post(bo, "message", { text: "Claimed" });
  expect(await heard()).toEqual(["Claimed"]);
  await post(bo, "message", { text: "Waiting" });
  await post(ada, "message", { text: "Mine" });
  const { wait_id } = (await bo.get(`/api/flow-runs/${id}`)).body.needs_you;
  expect((await post(bo, "allow", { wait_id })).status).toBe(200);

  await post(ada, "unshare");
  expect(await heard()).toEqual(["Mine"]);
  expect(await hooks.ask("a", command("ls"))).toEqual({ status: "pending" });
});
