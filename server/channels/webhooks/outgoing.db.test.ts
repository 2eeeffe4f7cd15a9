import { Webhook } from "standardwebhooks";
import { expect, onTestFinished, test } from "vitest";
import { startReceiver } from "../../../test/receiver.ts";
import { restClient, spawnServer, startServer } from "../../../test/server.ts";
import { createOwnerToken } from "../../auth/tokens.ts";

const flows = { gate: { steps: { review: { ask: "Ship “it”?" } } } };

async function setUp(start = startServer) {
  const receiver = await startReceiver();
  onTestFinished(receiver.close);
  const server = await start({ flows });
  const hook = await server.api("/outgoing-webhooks", { name: "Pager", url: `${receiver.url}/in/SECRET` });
  const events = () =>
    receiver.calls.map(({ body, headers }) => new Webhook(hook.secret).verify(body, headers));
  const failing = async () => (await server.api("/deliveries/failing")).items;
  return { ...server, receiver, hook, events, failing };
}

test("waits and endings are announced with signatures that the standard's library accepts", async () => {
  const server = await setUp();
  const id = await server.start("gate");
  await server.act(id, "answer", { answer: "yes" });
  await expect.poll(server.events).toMatchObject([
    {
      type: "wait.opened",
      data: { flow_run_id: id, question: "Ship “it”?", url: `${server.url}/flow-runs/${id}` },
    },
    { type: "flow_run.ended", data: { flow_run_id: id, flow: "gate", status: "done" } },
  ]);
});

test("a redirect is a failure that shows without the address, and a retry keeps the message's id", async () => {
  const server = await setUp();
  server.receiver.reply = () => ({ status: 307, headers: { location: "/elsewhere", "retry-after": "3600" } });
  await server.start("gate");
  await expect
    .poll(server.failing)
    .toMatchObject([{ label: "Pager", count: 1, error: expect.stringContaining("307") }]);
  const { items } = await server.api("/deliveries");
  expect(Date.parse(items[0].next_at)).toBeGreaterThan(Date.now() + 3000_000);
  expect(JSON.stringify([items, await server.app.db.prisma.auditEntry.findMany()])).not.toContain("SECRET");

  server.receiver.reply = () => ({ status: 204 });
  await server.api("/deliveries/retry", { channel: "webhook", destination: String(server.hook.id) });
  await expect.poll(server.failing).toEqual([]);
  const [first, second] = server.receiver.calls;
  expect(second).toMatchObject({
    path: "/in/SECRET",
    headers: { "webhook-id": first.headers["webhook-id"] },
  });
});

test.each([
  ["retry", ["wait.opened", "flow_run.ended"]],
  ["discard", ["flow_run.ended"]],
])("after a %s, the events that waited behind a failed one follow at once", async (verb, expected) => {
  const server = await setUp();
  server.receiver.reply = () => ({ status: 503, headers: { "retry-after": "3600" } });
  await server.act(await server.start("gate"), "stop");
  const settle = async (verb) => server.api(`/deliveries/${verb}`, { channel: "webhook", destination: "1" });
  await expect.poll(server.failing).toHaveLength(1);
  await settle("retry");
  await expect
    .poll(() => server.app.db.prisma.delivery.count({ where: { heldUntil: { not: null } } }))
    .toBe(1);

  server.receiver.reply = () => ({ status: 200 });
  await settle(verb);
  await expect
    .poll(() =>
      server
        .events()
        .slice(2)
        .map(({ type }) => type),
    )
    .toEqual(expected);
});

test("410 Gone pauses the webhook, and a service that is down is named as such", async () => {
  const server = await setUp();
  server.receiver.reply = () => ({ status: 410 });
  await server.start("gate");
  await expect.poll(server.failing).toMatchObject([{ error: expect.stringContaining("paused") }]);
  expect((await server.api("/outgoing-webhooks")).items).toMatchObject([{ paused: true }]);
  server.receiver.close();
  await server.api(`/outgoing-webhooks/${server.hook.id}/test`, {});
  await expect
    .poll(server.failing)
    .toMatchObject([{ count: 2, error: expect.stringContaining("could not be reached") }]);
});

test("what was not delivered before a crash is delivered after it", async () => {
  const server = await setUp(spawnServer);
  server.receiver.reply = () => ({ status: 503 });
  await server.act(await server.start("gate"), "stop");
  await expect.poll(server.failing).toHaveLength(1);
  await server.kill();
  server.receiver.reply = () => ({ status: 200 });
  await server.restart();
  await expect
    .poll(
      () =>
        server
          .events()
          .slice(-2)
          .map(({ type }) => type),
      { timeout: 55_000 },
    )
    .toEqual(["wait.opened", "flow_run.ended"]);
});

test("webhooks and deliveries are for admins, and an address must be a plain web address", async () => {
  const server = await setUp();
  const member = restClient(server.url, await createOwnerToken(server.app, "member"));
  for (const path of ["/outgoing-webhooks", "/incoming-webhooks", "/deliveries"])
    expect((await member.send(path)).status).toBe(403);
  for (const url of [
    "nonsense",
    server.receiver.url.replace("http", "ftp"),
    server.receiver.url.replace("//", "//me:pw@"),
  ])
    expect((await server.send("/outgoing-webhooks", { name: "Bad", url })).status).toBe(400);
});

test.each([410, 503])(
  "after a %d, an event outlasts the pause and a retry, and is sent on resuming",
  async (status) => {
    const server = await setUp();
    const pause = (paused) => server.api(`/outgoing-webhooks/${server.hook.id}/pause`, { paused });
    server.receiver.reply = () => ({ status, headers: { "retry-after": "3600" } });
    await server.start("gate");
    await expect.poll(server.failing).toHaveLength(1);
    await pause(true);
    await server.api("/deliveries/retry", { channel: "webhook", destination: String(server.hook.id) });
    await expect
      .poll(server.failing)
      .toMatchObject([{ count: 1, error: expect.stringContaining("is paused") }]);

    server.receiver.reply = () => ({ status: 200 });
    await pause(false);
    await expect.poll(server.failing).toEqual([]);
    expect(server.events().map(({ type }) => type)).toEqual(["wait.opened", "wait.opened"]);
  },
);

test("a replaced secret signs beside the new one until its time is up", async () => {
  const server = await setUp();
  const { secret } = await server.api(`/outgoing-webhooks/${server.hook.id}/secret`, {});
  async function sendTest(count) {
    await server.api(`/outgoing-webhooks/${server.hook.id}/test`, {});
    await expect.poll(() => server.receiver.calls).toHaveLength(count);
    const { body, headers } = server.receiver.calls.at(-1);
    expect(new Webhook(secret).verify(body, headers).type).toBe("test");
  }
  await sendTest(1);
  expect(server.events()).toHaveLength(1);
  await server.app.db.prisma.outgoingWebhook.updateMany({ data: { oldSecretUntil: new Date(0) } });
  await sendTest(2);
  expect(server.events).toThrow("No matching signature");
});

test("a settled wait names its action with that action's fields, and nothing else of the request", async () => {
  const server = await setUp();
  const { name, url, id: hookId } = server.hook;
  await server.send(`/outgoing-webhooks/${hookId}`, { name, url, events: ["wait.settled"] }, {}, "PUT");
  await server.act(await server.start("gate"), "answer", { answer: "yes", key: "k", unless_claimed: true });
  await expect
    .poll(() => server.events().map(({ data }) => data.action))
    .toEqual([{ action: "answer", answer: "yes" }]);
});
