import { createPublicKey, verify } from "node:crypto";
import { expect, onTestFinished, test } from "vitest";
import { pushDevice } from "../../../test/push-device.ts";
import { startReceiver } from "../../../test/receiver.ts";
import { restClient } from "../../../test/server.ts";
import { startTeam } from "../../../test/team.ts";
import { createOwnerToken } from "../../auth/tokens.ts";

const flows = {
  gate: { steps: { review: { ask: "Ship it?" } } },
  fan: {
    args: { items: { type: "json" } },
    steps: { each: { flow: "gate", for_each: "args.items", parallel: 40 } },
  },
};
const script = [
  {
    when: ["You are the Proposer"],
    do: [{ report: { action: "answer", answer: "yes", proposal: "Tests pass." } }],
  },
];

async function setUp(settings = {}) {
  const service = await startReceiver();
  onTestFinished(service.close);
  const team = await startTeam({ flows, script, settings: { push_services: [service.url], ...settings } });
  async function subscribe(browser) {
    const device = pushDevice(service);
    await browser.mutate("push.subscribe", { name: "Phone", subscription: device.subscription });
    const count = (length) => expect.poll(device.calls).toHaveLength(length);
    return { ...device, count };
  }
  const { prisma } = team.app.db;
  return {
    ...team,
    ...restClient(team.url, await createOwnerToken(team.app, "admin")),
    service,
    subscribe,
    prisma,
  };
}

test("a wait is announced, updated with its proposal and withdrawn, encrypted and signed", async () => {
  const server = await setUp();
  const phone = await server.subscribe(server.owner);
  const viewers = await server.subscribe(await server.join("Vic", "viewer"));
  const id = await server.start("gate");
  await Promise.all([phone.count(1), viewers.count(1)]);
  const { wait_id } = (await server.act(id, "propose")).needs_you;
  await Promise.all([phone.count(2), viewers.count(2)]);
  const { run_id } = (await server.get(id)).needs_you.proposal;
  await server.api(`/flow-runs/${id}/take`, { run_id });
  await phone.count(3);

  const tag = `wait-${wait_id}`;
  expect(phone.messages()).toMatchObject([
    {
      tag,
      kind: "news",
      title: `gate #${id} needs you`,
      body: "Ship it?",
      path: `/flow-runs/${id}`,
      waiting: 1,
    },
    {
      tag,
      kind: "update",
      body: "Ship it?\nProposal: answer “yes”\nTests pass.",
      take: { label: "Take: answer “yes”", flow_run_id: id, run_id },
    },
    { tag, kind: "settled", body: "owner answered.", waiting: 0 },
  ]);
  expect(viewers.messages()[1]).not.toHaveProperty("take");

  const [first, second] = phone.calls().map(({ headers }) => headers);
  expect(first).toMatchObject({ "content-encoding": "aes128gcm", ttl: "86400", topic: second.topic });
  const [, signed, signature, key] = /^vapid t=(.+)\.(.+), k=(.+)$/.exec(first.authorization);
  expect(key).toBe(await server.owner.query("push.key"));
  const point = Buffer.from(key, "base64url");
  const [x, y] = [point.subarray(1, 33), point.subarray(33)].map((part) => part.toString("base64url"));
  const publicKey = createPublicKey({ format: "jwk", key: { kty: "EC", crv: "P-256", x, y } });
  const options = { key: publicKey, dsaEncoding: "ieee-p1363" };
  expect(verify("sha256", Buffer.from(signed), options, Buffer.from(signature, "base64url"))).toBe(true);
  expect(JSON.parse(Buffer.from(signed.split(".")[1], "base64url")).aud).toBe(server.service.url);
});

test("one reminder follows for a card that is left, and none for one that was settled", async () => {
  const server = await setUp({ remind_after_minutes: 100 });
  const phone = await server.subscribe(server.owner);
  const [left, settled] = [await server.start("gate"), await server.start("gate")];
  await phone.count(2);
  await server.act(settled, "stop");
  await phone.count(3);
  await server.prisma.delivery.updateMany({ where: { type: "reminder" }, data: { dueAt: new Date() } });
  server.app.outbox.wake();
  await expect.poll(() => server.prisma.delivery.count({ where: { status: "pending" } })).toBe(0);
  expect(phone.messages().slice(3)).toMatchObject([{ title: `gate #${left} still needs you`, kind: "news" }]);
});

test("a flood of waits alerts five times and then sums up, and only those five are withdrawn", async () => {
  const server = await setUp();
  const phone = await server.subscribe(server.owner);
  const id = await server.start("fan", { items: Array(40).fill(0) });
  await expect.poll(() => phone.messages().at(-1)?.tag).toBe("summary");
  expect(phone.messages()).toHaveLength(6);
  await server.api(`/flow-runs/${id}/stop`, {});
  await phone.count(11);
  await expect
    .poll(() => server.prisma.delivery.count({ where: { type: "settled", status: "pending" } }))
    .toBe(0);
  expect(
    phone
      .messages()
      .slice(6)
      .map(({ kind }) => kind),
  ).toEqual(Array(5).fill("settled"));
});

test("a dead subscription, a removed member's and a signed-out browser's are dropped", async () => {
  const server = await setUp();
  const [ada, bob] = [await server.join("Ada", "member"), await server.join("Bob", "member")];
  const devices = [
    await server.subscribe(server.owner),
    await server.subscribe(ada),
    await server.subscribe(bob),
  ];
  server.service.reply = () => ({ status: 410 });
  await server.owner.mutate("team.remove", { id: ada.id });
  await bob.post("/api/auth/sign-out");
  await server.start("gate");
  await expect.poll(() => server.prisma.pushDevice.count()).toBe(0);
  await expect.poll(() => server.prisma.delivery.count()).toBe(0);
  expect(devices.map((device) => device.calls().length)).toEqual([1, 0, 0]);
});

test("an endpoint outside the known push services, and keys that are none, are refused", async () => {
  const server = await setUp({ push_services: [] });
  await expect(server.subscribe(server.owner)).rejects.toThrow("is not a known push service");
  const { endpoint, keys } = pushDevice(server.service).subscription;
  const subscription = { endpoint, keys: { ...keys, p256dh: "A".repeat(87) } };
  await expect(server.owner.mutate("push.subscribe", { name: "Phone", subscription })).rejects.toThrow(
    "P-256",
  );
  expect(await server.prisma.pushDevice.count()).toBe(0);
});

test("a device follows a replaced subscription, is its member's alone, and stays removed", async () => {
  const server = await setUp();
  await server.subscribe(server.owner);
  const [{ id }] = await server.owner.query("push.devices");
  const renewed = pushDevice(server.service);
  await server.owner.mutate("push.renew", renewed.subscription);
  await server.owner.mutate("push.test", { id });
  await expect.poll(renewed.messages).toMatchObject([{ title: "Notifications work" }]);

  const ada = await server.join("Ada", "admin");
  await expect(ada.mutate("push.remove", { id })).rejects.toMatchObject({ refusal: "not_found" });
  await server.owner.mutate("push.remove", { id });
  await server.owner.mutate("push.renew", renewed.subscription);
  expect(await server.owner.query("push.devices")).toEqual([]);
});
