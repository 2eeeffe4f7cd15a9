import { expect, onTestFinished, test } from "vitest";
import { tempFolder } from "../../../test/git.ts";
import { startServer } from "../../../test/server.ts";
import { openApp } from "../../app.ts";
import { system } from "../../engine/events.ts";
import { act } from "../../flow-runs/act.ts";
import { DeliveryFailure } from "./failure.ts";
import { Outbox } from "./outbox.ts";

const flows = { gate: { steps: { review: { ask: "Ship it?" } } } };
const everything = ["wait", "proposal", "settled", "ended"];

/** A server whose only outbox has one channel, which calls `send`. */
async function withChannel(send, { to = ["a"], wants = everything, ...options } = {}) {
  const server = await startServer({ flows, ...options });
  const channel = () => ({ listeners: () => to.map((id) => ({ id, label: id, wants })), send });
  const attach = async (app) => {
    await app.outbox.close();
    const outbox = new Outbox(app, { test: channel });
    onTestFinished(() => outbox.close());
    return outbox;
  };
  const outbox = await attach(server.app);
  const { delivery } = server.app.db.prisma;
  const rows = () => delivery.findMany({ orderBy: { id: "asc" } });
  const hurry = async () => {
    await delivery.updateMany({ data: { dueAt: new Date(), heldUntil: null } });
    outbox.wake();
  };
  return { ...server, outbox, attach, rows, hurry };
}

function recorder() {
  const got = [];
  const send = async ({ message, reference, remember }) => {
    got.push({ ...message, reference });
    if (message.type === "wait") await remember(`post ${message.wait_id}`);
    return "sent";
  };
  return { got, send };
}

test("a wait, who settled it and the ending are delivered in order, with the wait's reference", async () => {
  const { got, send } = recorder();
  const server = await withChannel(send);
  const id = await server.start("gate");
  const { wait_id } = await server.waitAt(id);
  await server.act(id, "answer", { answer: "yes" });
  await expect.poll(() => got.length).toBe(3);
  expect(got).toMatchObject([
    { type: "wait", flow_run_id: id, flow: "gate", wait_id, question: "Ship it?", reference: undefined },
    { type: "settled", wait_id, by: "owner", reference: `post ${wait_id}` },
    { type: "ended", status: "done" },
  ]);
  expect(got[1].action).toEqual({ action: "answer", answer: "yes" });
  expect(await server.app.db.prisma.deliveryReference.count()).toBe(0);
});

test("a stop that names no wait still settles the open one", async () => {
  const { got, send } = recorder();
  const server = await withChannel(send, { wants: ["settled"] });
  const id = await server.start("gate");
  const { wait_id } = await server.waitAt(id);
  await server.api(`/flow-runs/${id}/stop`, {});
  await expect.poll(() => got).toMatchObject([{ type: "settled", wait_id, action: { action: "stop" } }]);
});

test("nothing is written where no destination is set up", async () => {
  const server = await startServer({ flows });
  await server.act(await server.start("gate"), "answer", { answer: "yes" });
  expect(await server.app.db.prisma.delivery.count()).toBe(0);
});

test("a reminder falls due by itself", async () => {
  const { got, send } = recorder();
  const server = await withChannel(send, { wants: ["reminder"], settings: { remind_after_minutes: 0.005 } });
  const id = await server.start("gate");
  await expect.poll(() => got).toMatchObject([{ type: "reminder", flow_run_id: id }]);
});

test("a failed message holds back its own flow run's later ones, and no others", async () => {
  const got = [];
  let broken = true;
  const server = await withChannel(async ({ message }) => {
    if (broken && message.flow_run_id === 1) throw new DeliveryFailure("Down.");
    got.push(`${message.flow_run_id} ${message.type}`);
    return "sent";
  });
  for (const _ of [1, 2]) await server.act(await server.start("gate"), "answer", { answer: "yes" });
  await expect.poll(() => got).toEqual(["2 wait", "2 settled", "2 ended"]);
  expect((await server.rows()).slice(0, 2)).toMatchObject([{ error: "Down." }, { attempts: 0 }]);
  broken = false;
  await server.hurry();
  await expect.poll(() => got.slice(3)).toEqual(["1 wait", "1 settled", "1 ended"]);
});

test("a destination that hangs holds up neither the flow run nor another destination", async () => {
  const got = [];
  const server = await withChannel(
    async ({ destination, message, signal }) => {
      if (destination.id === "dead")
        await new Promise((_, reject) => signal.addEventListener("abort", reject));
      got.push(message.type);
      return "sent";
    },
    { to: ["dead", "alive"] },
  );
  await server.act(await server.start("gate"), "answer", { answer: "yes" });
  await expect.poll(() => got).toEqual(["wait", "settled", "ended"]);
  await server.outbox.close();
  expect((await server.rows())[0]).toMatchObject({ destination: "dead", status: "pending", attempts: 0 });
});

test("a request for a rest holds the whole destination, newer messages too", async () => {
  const tries = [];
  const server = await withChannel(async () => {
    if (tries.push(Date.now()) === 1) throw new DeliveryFailure("Slow down.", { retryAfterMs: 2100 });
    return "sent";
  });
  await server.start("gate");
  await server.start("gate");
  await expect.poll(() => tries.length).toBe(3);
  expect(tries[1]).toBeGreaterThanOrEqual(tries[0] + 2100);
});

test("it gives up after ten tries, and keeps an unexpected error's text out of the row", async () => {
  const server = await withChannel(async () => {
    throw new Error("https://example.com/bot-SECRET");
  });
  server.app.logger.level = "silent";
  await server.start("gate");
  await expect
    .poll(server.rows)
    .toMatchObject([{ attempts: 1, error: expect.not.stringContaining("SECRET") }]);
  await expect.poll(async () => (await server.rows())[0].error).not.toBeNull();
  await server.app.db.prisma.delivery.updateMany({ data: { attempts: 9 } });
  await server.hurry();
  await expect.poll(server.rows).toMatchObject([{ attempts: 10, status: "failed" }]);
});

test("a worker writes notices for destinations that only the server knows, and leaves the sending to it", async ({
  skip,
}) => {
  const { got, send } = recorder();
  const server = await withChannel(send, { wants: ["settled"] });
  if (!server.databaseUrl) skip("Workers need PostgreSQL");
  const id = await server.start("gate");
  await server.waitAt(id);
  const shared = () => server.app.db.prisma.serverValue.findUnique({ where: { key: "outbox-audience" } });
  await expect.poll(shared).toMatchObject({ value: expect.stringContaining("settled") });
  const worker = await openApp({
    dataDir: tempFolder(),
    databaseUrl: server.databaseUrl,
    runner: false,
    worker: {},
  });
  onTestFinished(() => worker.close());
  await act(worker, id, { type: "stop" }, system);
  // Sooner than the sweep would find it.
  await expect.poll(() => got, { timeout: 20_000 }).toMatchObject([{ type: "settled", flow_run_id: id }]);
});

test("two servers send each message once", async () => {
  const got = [];
  const server = await withChannel(async ({ message }) => {
    got.push(message.n);
    return "sent";
  });
  const other = await openApp({ dataDir: server.dataDir, databaseUrl: server.databaseUrl, runner: false });
  onTestFinished(() => other.close());
  // Two connections in one process would block each other on SQLite, so there the two share one.
  if (!server.databaseUrl) await other.outbox.close();
  const second = await server.attach(server.databaseUrl ? other : server.app);
  const numbers = Array.from({ length: 30 }, (_, n) => n);
  for (const n of numbers) {
    await server.outbox.enqueue("test", { id: "a", label: "a" }, { type: "own", n }, { thread: "one" });
    second.wake();
  }
  await expect
    .poll(async () => (await server.rows()).map((row) => row.status))
    .toEqual(numbers.map(() => "sent"));
  expect(got).toEqual(numbers);
});
