import { createHmac, randomUUID } from "node:crypto";
import { Webhook } from "standardwebhooks";
import { expect, test } from "vitest";
import { httpClient } from "../../../test/http-client.ts";
import { startServer } from "../../../test/server.ts";

const triage = {
  args: { task: { type: "string", required: true }, issue: { type: "int" }, labels: { type: "json" } },
  steps: { review: { ask: "Go?" } },
};
const issues = {
  name: "Issues",
  flow: "triage",
  args: {
    task: "Fix {{ payload.issue.title }}",
    issue: "{{ payload.issue.number }}",
    labels: "{{ payload.issue.labels }}",
  },
};
const opened = (number = 7, title = "the cart") =>
  JSON.stringify({ action: "opened", issue: { number, title, labels: ["bug"] } });

async function setUp(scheme, fields = {}) {
  const server = await startServer({ flows: { triage } });
  const hook = await server.api("/incoming-webhooks", { ...issues, scheme, ...fields });
  const call = (body, headers) => httpClient(server.url).post(hook.url, body, headers);
  const asGitHub = (body, headers = {}) =>
    call(body, {
      "x-github-event": "issues",
      "x-github-delivery": randomUUID(),
      "x-hub-signature-256": `sha256=${createHmac("sha256", hook.secret).update(body).digest("hex")}`,
      ...headers,
    });
  const asBearer = (body, headers = {}) => call(body, { authorization: `Bearer ${hook.secret}`, ...headers });
  return { ...server, hook, call, asGitHub, asBearer, started: () => server.app.db.prisma.flowRun.count() };
}

test("a GitHub event becomes typed arguments, and its text stays text", async () => {
  const server = await setUp("github");
  const title = "{{ payload }} `ls` $(id) é😀";
  const { body } = await server.asGitHub(opened(7, title));
  expect((await server.get(body.flow_run_id)).args).toEqual({
    task: `Fix ${title}`,
    issue: 7,
    labels: ["bug"],
  });
  const [listed] = (await server.api("/incoming-webhooks")).items;
  expect(listed.last).toEqual(body);
  expect(JSON.stringify([listed, await server.app.db.prisma.auditEntry.findMany()])).not.toContain(
    server.hook.secret,
  );
});

test("a long number in a payload keeps its digits, and a key that is given twice is refused", async () => {
  const server = await setUp("github");
  const { body } = await server.asGitHub(opened().replace('"the cart"', "12345678901234567890"));
  expect((await server.get(body.flow_run_id)).args.task).toBe("Fix 12345678901234567890");
  expect((await server.asGitHub(opened().replace("title", "number"))).body.message).toContain("given twice");
});

test("the signature in GitHub's own example verifies, and a ping starts nothing", async () => {
  const server = await setUp("github", { secret: "It's a Secret to Everybody" });
  const signature = "sha256=757107ea0eb2509fc211221cce984b8a37570b6d7586c22c46f4379c8b043e17";
  const headers = { "x-github-event": "ping", "x-hub-signature-256": signature };
  expect(await server.call("Hello, World!", headers)).toMatchObject({
    status: 200,
    body: { outcome: "skipped" },
  });
  expect((await server.call("Hello, World?", headers)).status).toBe(401);
  expect((await server.call(opened(), {})).status).toBe(401);
  expect((await server.asBearer(opened())).status).toBe(401);
  expect(await server.started()).toBe(0);
});

test("one event starts one flow run: sent at once, under new delivery ids, and as a form", async () => {
  const server = await setUp("github");
  const replies = await Promise.all(Array.from({ length: 8 }, () => server.asGitHub(opened())));
  const form = new URLSearchParams({ payload: opened() }).toString();
  replies.push(await server.asGitHub(form, { "content-type": "application/x-www-form-urlencoded" }));
  expect(new Set(replies.map(({ body }) => body.flow_run_id))).toEqual(new Set([1]));
  expect(await server.started()).toBe(1);
});

test("an event that the condition passes over, or that comes during a pause, can be redelivered", async () => {
  const server = await setUp("github", { condition: 'event == "issues" and payload.action == "opened"' });
  expect((await server.asGitHub("{}", { "x-github-event": "push" })).body.reason).toBe(
    "The condition did not hold.",
  );
  await server.api(`/incoming-webhooks/${server.hook.id}/pause`, {});
  expect((await server.asGitHub(opened())).body.reason).toBe("The webhook is paused.");
  await server.api(`/incoming-webhooks/${server.hook.id}/pause`, { paused: false });
  expect((await server.asGitHub(opened())).body.outcome).toBe("started");
});

test("a Standard Webhooks message starts once for each id, and an old or relabelled one is refused", async () => {
  const server = await setUp("standard");
  const send = (id, at = new Date(), claimed = id) =>
    server.call(opened(), {
      "webhook-id": claimed,
      "webhook-timestamp": String(Math.floor(at / 1000)),
      "webhook-signature": new Webhook(server.hook.secret).sign(id, at, opened()),
    });
  const outcomes = [await send("a"), await send("a"), await send("b")].map(({ body }) => body.outcome);
  expect(outcomes).toEqual(["started", "skipped", "started"]);
  expect((await send("c", new Date(Date.now() - 600_000))).status).toBe(401);
  expect((await send("a", new Date(), "d")).status).toBe(401);
});

test("a bearer secret works with JSON and forms, honours Idempotency-Key, and ends when replaced", async () => {
  const server = await setUp("bearer", {
    args: { task: "{{ payload.task }}", issue: "{{ payload.n | default: 1 }}" },
  });
  const { body } = await server.asBearer("task=Fix+it&n=12", { "idempotency-key": "k" });
  expect((await server.get(body.flow_run_id)).args).toEqual({ task: "Fix it", issue: 12 });
  expect((await server.asBearer("task=Fix+it&n=12", { "idempotency-key": "k" })).body.outcome).toBe(
    "skipped",
  );
  expect((await server.asBearer('\uFEFF{"task": 5}\r\n')).body.outcome).toBe("started");
  await server.api(`/incoming-webhooks/${server.hook.id}/secret`, {});
  expect((await server.asBearer('{"task": "a"}')).status).toBe(401);
});

test("a payload that does not fit is refused with its cause, which settings shows", async () => {
  const server = await setUp("bearer");
  expect((await server.asBearer("{oops")).body.message).toContain("neither JSON nor a form");
  expect((await server.asBearer(Buffer.from(opened(7, "café"), "latin1"))).body.message).toContain("UTF-8");
  expect((await server.asBearer(opened(7, "x".repeat(20_000)))).status).toBe(413);
  expect((await server.asBearer(opened(7, "x".repeat(1_100_000)))).status).toBe(413);
  expect(await server.asBearer("{}")).toMatchObject({
    status: 400,
    body: { message: expect.stringContaining("payload.issue") },
  });
  expect((await server.api("/incoming-webhooks")).items[0].last.outcome).toBe("failed");
});

test("a webhook starts at most sixty flow runs a minute", async () => {
  const server = await setUp("bearer");
  const replies = await Promise.all(Array.from({ length: 62 }, () => server.asBearer(opened())));
  expect(replies.filter(({ status }) => status === 429)).toHaveLength(2);
  expect(await server.started()).toBe(60);
});

test("a mapping that could never work is refused with all its problems", async () => {
  const server = await startServer({ flows: { triage } });
  const fields = {
    ...issues,
    scheme: "bearer",
    args: { issue: "many", labels: "{{ paylod }}", tsk: "a" },
    condition: "event ==",
  };
  const { message } = (await server.send("/incoming-webhooks", fields)).body;
  for (const part of [
    "task is required",
    "issue must be a whole number",
    "paylod does not exist",
    "tsk",
    "The condition",
  ])
    expect(message).toContain(part);
});
