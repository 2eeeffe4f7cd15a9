import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { gate, proposes, startChat } from "../../../test/chat.ts";
import { callBack, startGroup, users } from "../../../test/chat-group.ts";
import { spawnServer } from "../../../test/server.ts";
import { openApp } from "../../app.ts";

const asked = expect.stringMatching(/^I'll .*\. Reply 'yes' to confirm\.$/);
const done = expect.stringMatching(/^Done\. .*\.$/);
const refused = (why) => expect.stringMatching(new RegExp(`^Nothing was done\\. .*${why}`));
const ada = { user: users.ada };

test("any other message from the requester cancels, and nobody else's does", async () => {
  const chat = await startChat("groupme");
  const id = await chat.open();
  for (const text of ["no, wait", "which one is that?", "list", "yes please", "yes.", null]) {
    expect(await chat.say(`stop ${id}`)).toEqual([asked]);
    expect(await chat.say(text)).toEqual(["Canceled."]);
    expect(await chat.say("yes")).toEqual([]);
  }
  await chat.say(`stop ${id}`);
  expect(await chat.say("take 999")).toEqual(["Canceled.", expect.stringContaining("999")]);

  await chat.say(`answer ${id} ship`);
  for (const text of ["no", "list", "help", `show ${id}`, `stop ${id}`, "/flow gate"])
    expect(await chat.say(text, { user: users.stranger })).toEqual([]);
  expect(await chat.say("no", ada)).toEqual([]);
  expect(await chat.say(`stop ${id}`, { user: users.vic })).toEqual([expect.stringContaining("member role")]);
  expect(await chat.say("list", { user: users.vic })).toEqual([expect.stringContaining(`gate #${id} waits`)]);
  expect(await chat.say("yes")).toEqual([done]);
  expect((await chat.get(id)).status).toBe("done");
});

test("a new request replaces the group's one pending action", async () => {
  const chat = await startChat("groupme");
  const id = await chat.open();
  await chat.say(`stop ${id}`);
  expect(await chat.say(`answer ${id} ship`)).toEqual([asked]);
  expect(await chat.say(`Answer #${id} Rework: add tests`, ada)).toEqual([
    `I'll answer “rework” with the remark “add tests” for gate #${id} at review. Reply 'yes' to confirm.`,
  ]);
  expect(await chat.say("yes")).toEqual([refused("replaced")]);
  expect(await chat.say("yes", ada)).toEqual([done]);
  expect((await chat.get(id)).steps.review).toMatchObject({ result: "rework", note: "add tests" });
});

test("a request expires after five minutes, and a late yes is told so", async () => {
  const chat = await startChat("groupme");
  const id = await chat.open();
  async function askedAgo(seconds) {
    await chat.say(`stop ${id}`);
    await chat.prisma.chatConfirmation.updateMany({
      data: { askedAt: new Date(Date.now() - seconds * 1000) },
    });
  }
  await askedAgo(301);
  expect(await chat.say("hello", ada)).toEqual([]);
  expect(await chat.say("yes")).toEqual([refused("expired")]);
  await askedAgo(301);
  expect(await chat.say("lunch?")).toEqual([]);
  expect((await chat.get(id)).status).toBe("waiting");
  await askedAgo(270);
  expect(await chat.say("yes")).toEqual([done]);
});

test("a yes does nothing once the wait, the proposal, the flow's file or the role has changed", async () => {
  const chat = await startChat("groupme", {
    flows: { gate: { steps: { review: { ...gate.steps.review, next: "review" } } } },
    script: [proposes({ action: "answer", answer: "ship" })],
  });
  const id = await chat.open();
  for (const request of [`answer ${id} ship`, `stop ${id}`]) {
    await chat.say(request, ada);
    await chat.act(id, "answer", { answer: "rework" });
    expect(await chat.say("yes", ada)).toEqual([refused("owner already answered")]);
  }

  async function propose() {
    await chat.act(id, "propose");
    await chat.waitAt(id, { proposing: false, proposal: { action: "answer" } });
  }
  await propose();
  await chat.say(`take ${id}`);
  await propose();
  expect(await chat.say("yes")).toEqual([refused("Another proposal")]);

  await chat.say("/flow gate");
  chat.writeFlow("gate", { steps: { other: { run: "true" } } });
  expect(await chat.say("yes")).toEqual([refused("has changed")]);

  await chat.say(`take ${id}`, ada);
  await chat.prisma.user.update({ where: { id: "ada" }, data: { role: "viewer" } });
  expect(await chat.say("yes", ada)).toEqual([refused("member role")]);
  expect(await chat.history(id, "answer")).toHaveLength(2);
  expect((await chat.api("/flow-runs")).items).toHaveLength(1);
});

test("a yes that was sent before the request and delivered after it only brings the question again", async () => {
  const chat = await startChat("groupme");
  const id = await chat.open();
  await chat.say(`stop ${id}`, { at: 2000 });
  expect(await chat.say("yes", { at: 1990 })).toEqual([asked]);
  expect((await chat.get(id)).status).toBe("waiting");
});

test("two servers that get one yes start one flow run", async () => {
  const chat = await startChat("groupme");
  const other = await openApp({ ...chat, runner: false });
  await chat.say("/flow gate");
  const callbacks = [chat.group.message("yes"), chat.group.message("yes")];
  await Promise.all(
    callbacks.flatMap((yes) => [
      callBack(chat.url, yes),
      other.chat.receive("groupme", { body: yes.body, headers: new Headers(), secret: "groupme-secret" }),
    ]),
  );
  await chat.quiet();
  await other.close();
  expect(chat.group.messages.filter(({ text }) => text.startsWith("Done."))).toHaveLength(1);
  expect((await chat.api("/flow-runs")).items).toHaveLength(1);
});

test("a slip in config.yaml loses no message", async () => {
  const chat = await startChat("groupme");
  await chat.say("help");
  writeFileSync(join(chat.dataDir, "config.yaml"), "chat: [");
  expect(await chat.say("list")).toEqual(["Nothing needs you, and nothing is running."]);
});

test("a pending action outlives a killed server, and an accepted message a stopped one", async () => {
  const group = await startGroup("groupme");
  onTestFinished(group.close);
  const server = await spawnServer({
    flows: { gate },
    script: [{ do: [{ hang: true }] }],
    settings: { chat: { groupme: group.config } },
  });
  const texts = () => group.messages.map(({ text }) => text);
  const id = await server.start("gate");
  await server.waitAt(id);
  await callBack(server.url, group.message("bot, end the gate"));
  await expect.poll(() => server.agent.prompts()).toHaveLength(1);
  await server.kill("SIGTERM");
  server.agent.rewrite([{ do: [{ report: { action: "stop", flow_run_id: id } }] }]);
  await server.restart();
  await expect.poll(texts).toContainEqual(asked);

  await server.kill();
  await server.restart();
  await callBack(server.url, group.message("yes"));
  await server.until(id, { status: "stopped" });
});

test("a message is sent after a yes, and settles nothing", async () => {
  const steps = { review: { ask: "Ship it?" }, fix: { prompt: "Fix it" } };
  const chat = await startChat("groupme", { flows: { gate: { steps } } });
  const id = await chat.open();
  expect(await chat.say(`message ${id} stop using tabs`)).toEqual([
    expect.stringMatching(/the message “stop using tabs”\. It waits until.*Reply 'yes'/),
  ]);
  expect((await chat.get(id)).messages).toEqual([]);
  expect(await chat.say("yes")).toEqual([`Done. Sent the message to gate #${id}.`]);
  expect(await chat.get(id)).toMatchObject({ status: "waiting", messages: [{ text: "stop using tabs" }] });
  expect(await chat.history(id, "message")).toMatchObject([{ actor: "owner", via: "groupme" }]);
});
