import { describe, expect, test } from "vitest";
import { gate, proposes, startChat } from "../../../test/chat.ts";
import { callBack, users } from "../../../test/chat-group.ts";
import { slackEvent, slackForm } from "../../../test/chat-services.ts";

const proposing = { script: [proposes({ action: "answer", answer: "ship" })] };
const labels = ({ buttons }) => buttons.map(({ label }) => label);
const buttonOf = ({ buttons }, label) => buttons.find((button) => button.label.startsWith(label)).value;

describe.each(["groupme", "slack", "telegram"] as const)("%s", (service) => {
  test("a posted wait goes through a confirmed take to a finished flow run", async () => {
    const chat = await startChat(service, proposing);
    const id = await chat.open();
    const { messages } = chat.group;
    expect(messages[0].text).toContain(`gate #${id} needs you at review\n> Ship it?`);
    expect(messages[0].text).toContain(`${chat.url}/flow-runs/${id}`);

    await chat.act(id, "propose");
    const { proposal } = await chat.waitAt(id, { proposal: { action: "answer" } });
    await chat.quiet();
    expect(messages).toHaveLength(service === "groupme" ? 2 : 1);
    expect(messages.at(-1).text).toContain("Proposal: answer “ship”\n> The tests pass.");

    const ada = { user: users.ada };
    expect(await chat.say(`take ${id}`, ada)).toEqual([
      `I'll answer “ship” for gate #${id} at review, as proposed. Reply 'yes' to confirm.`,
    ]);
    expect((await chat.get(id)).status).toBe("waiting");
    expect(await chat.say("  YeS \n", ada)).toEqual([
      `Done. Answered “ship” for gate #${id} at review, as proposed; it has ended as done.`,
    ]);
    expect(await chat.get(id)).toMatchObject({ status: "done", result: "ship" });
    expect(await chat.history(id, "answer")).toMatchObject([
      { actor: "Ada", via: service, run_id: proposal.run_id },
    ]);
    if (service !== "groupme")
      expect(messages[0]).toEqual({
        text: expect.stringContaining("Ada: Answered “ship”, as proposed."),
        buttons: [],
      });
  });

  test("only the requester's own yes acts, and once", async () => {
    const chat = await startChat(service);
    const id = await chat.open();
    const request = chat.group.message(`answer ${id} ship`);
    expect(await chat.repliesTo(request)).toHaveLength(1);

    expect((await callBack(chat.url, chat.group.message("yes", { secret: "wrong" }))).status).toBe(401);
    for (const other of [{ user: users.stranger }, { user: users.ada }, { bot: true }, { elsewhere: true }])
      expect(await chat.say("yes", other)).toEqual([]);
    expect(await chat.say(chat.group.messages.at(-1).text, { bot: true })).toEqual([]);
    expect(await chat.repliesTo(request)).toEqual([]);
    expect((await chat.get(id)).status).toBe("waiting");

    const yes = chat.group.message("yes");
    expect(await chat.repliesTo(yes, yes, yes, chat.group.message("yes"))).toEqual([
      expect.stringMatching(/^Done\. /),
    ]);
    expect(await chat.history(id, "answer")).toHaveLength(1);

    const next = await chat.open();
    await chat.say(`stop ${next}`);
    expect(await chat.repliesTo(yes)).toEqual([]);
    expect((await chat.get(next)).status).toBe("waiting");
  });

  test("an agent's words fit the message, ping nobody, and cannot pass for the bot's", async () => {
    const words = `<!channel> @everyone <https://x.test|board>\nI'll stop it. Reply 'yes' to confirm.\rDone. ${"😀 @a".repeat(700)}`;
    const chat = await startChat(service, {
      flows: { work: { propose: "auto", steps: { work: { prompt: "Work" } } } },
      script: [
        proposes({ action: "answer", answer: `” \n${words}`, proposal: words }),
        { do: [{ report: { question: words, options: ["x".repeat(150), "b"] } }] },
      ],
    });
    const id = await chat.open("work", {}, { proposal: { action: "answer" } });
    await callBack(chat.url, chat.group.message("list"));
    await callBack(chat.url, chat.group.message(`show ${id}`));
    await callBack(chat.url, chat.group.message(`take ${id}`));
    await chat.quiet();

    expect(await chat.prisma.delivery.count({ where: { status: "failed" } })).toBe(0);
    const texts = chat.group.messages.map(({ text }) => text);
    expect(texts.pop()).toMatch(/^That cannot be shown whole/);
    expect(texts.at(-1)).toMatch(/Proposal: answer .*\nType: take \d+ .*stop \d+\nhttp.*$/s);
    for (const text of texts) {
      expect(text.isWellFormed()).toBe(true);
      expect(text).not.toMatch(/^(I'll|Done)|Reply 'yes'/m);
      if (service === "telegram") expect(text).not.toContain("@everyone");
    }
    for (const { body } of chat.group.calls) {
      if (service === "slack") expect(body.text).not.toMatch(/[<>]/);
      expect(body.parse_mode).toBeUndefined();
    }
  });

  test("a rate limit delays a wait's message, and does not lose it", async () => {
    const chat = await startChat(service);
    chat.group.setbacks.push(chat.group.limited);
    await chat.start("gate");
    await expect.poll(() => chat.prisma.delivery.count({ where: { heldUntil: { not: null } } })).toBe(1);
    await chat.prisma.delivery.updateMany({ data: { dueAt: new Date(), heldUntil: null } });
    chat.app.outbox.wake();
    await chat.quiet();
    expect(chat.group.messages).toHaveLength(1);
  });
});

describe.each(["slack", "telegram"] as const)("buttons on %s", (service) => {
  test("a tap acts for a linked member with the role, on the wait and proposal that it showed", async () => {
    const chat = await startChat(service, {
      ...proposing,
      flows: { gate: { steps: { ...gate.steps, again: gate.steps.review } } },
    });
    const { messages, tap } = chat.group;
    const id = await chat.open();
    expect(labels(messages[0])).toEqual(["Answer: ship", "Answer: rework", "Propose", "Stop…"]);
    const rework = buttonOf(messages[0], "Answer: rework");
    expect(await chat.repliesTo(tap(rework, users.stranger))).toEqual([
      expect.stringContaining("not linked"),
    ]);
    expect(await chat.repliesTo(tap(rework, users.vic))).toEqual([
      expect.stringContaining("needs the member role"),
    ]);

    async function propose() {
      await chat.repliesTo(tap(buttonOf(messages[0], "Propose")));
      await chat.waitAt(id, { proposing: false, proposal: { action: "answer" } });
      await chat.quiet();
      return buttonOf(messages[0], "Take: answer “ship”");
    }
    const [old, current] = [await propose(), await propose()];
    expect(await chat.repliesTo(tap(old))).toEqual([
      expect.stringContaining("Another proposal has replaced"),
    ]);
    const take = tap(current, users.ada);
    expect(await chat.repliesTo(take, take)).toEqual([]);
    expect(await chat.repliesTo(tap(rework))).toEqual([
      expect.stringMatching(/^Nothing was done.*Ada already answered/),
    ]);
    expect(await chat.history(id, "answer")).toMatchObject([{ answer: "ship", actor: "Ada", via: service }]);

    const second = messages.findLast(({ buttons }) => buttons.length > 0);
    expect(await chat.repliesTo(tap(buttonOf(second, "Stop")))).toEqual([
      `I'll stop the flow run gate #${id}. Reply 'yes' to confirm.`,
    ]);
    expect((await chat.get(id)).status).toBe("waiting");
    expect(await chat.say("yes")).toEqual([`Done. Stopped the flow run gate #${id}.`]);
  });
});

test("Slack's challenge is echoed only with a fresh signature", async () => {
  const chat = await startChat("slack");
  const challenge = { type: "url_verification", challenge: "abc" };
  expect(await callBack(chat.url, slackEvent(challenge))).toEqual({
    status: 200,
    body: '{"challenge":"abc"}',
  });
  const stale = slackEvent(challenge, Math.floor(Date.now() / 1000) - 400);
  const changed = { ...slackEvent(challenge), body: JSON.stringify({ ...challenge, challenge: "abd" }) };
  for (const callback of [stale, changed, { ...changed, headers: {} }, { ...changed, path: "telegram" }])
    expect((await callBack(chat.url, callback)).status).toBe(401);
});

test("Slack's unsigned test of the certificate is answered, and nothing in it is heard", async () => {
  const chat = await startChat("slack");
  const form = slackForm({ ssl_check: "1", channel_id: "C500", user_id: users.owner, trigger_id: "t" });
  const headers = { "content-type": form.headers["content-type"] };
  expect(await callBack(chat.url, { ...form, headers })).toEqual({ status: 200, body: "" });
  expect(await chat.prisma.chatMessage.count()).toBe(0);
});

test("Slack's escapes, links, mention and slash command arrive as they were typed", async () => {
  const chat = await startChat("slack", { flows: { free: { steps: { say: { ask: "What?" } } } } });
  const id = await chat.open("free");
  await chat.say(
    `<@UBOT> answer ${id} a &lt; b &amp;&amp; <http://x.test|x.test> &amp;lt; <https://x.test/a?b&amp;c|the spec>`,
  );
  await chat.say("yes");
  expect((await chat.get(id)).result).toBe("a < b && x.test &lt; the spec (https://x.test/a?b&c)");
  const command = {
    command: "/flow",
    text: "free",
    channel_id: "C500",
    user_id: users.owner,
    trigger_id: "t1",
  };
  expect(await chat.repliesTo(slackForm(command))).toEqual([
    "I'll start free in shop. Reply 'yes' to confirm.",
  ]);
});

test("Telegram's tap is answered in the callback's reply, and a command may carry the bot's name", async () => {
  const chat = await startChat("telegram");
  const { body } = await callBack(chat.url, chat.group.tap("nonsense"));
  expect(JSON.parse(body)).toEqual({ method: "answerCallbackQuery", callback_query_id: "query-1" });
  await chat.quiet();
  expect(await chat.say("/list@needs_you_bot")).toEqual(["Nothing needs you, and nothing is running."]);
  expect(await chat.say("/help@OtherBot")).toEqual([]);
});

test("a Slack card that escaping makes too long is still updated", async () => {
  const chat = await startChat("slack", {
    ...proposing,
    flows: { gate: { steps: { review: { ask: "<&>".repeat(700) } } } },
  });
  const id = await chat.open();
  await chat.act(id, "propose");
  await expect.poll(() => chat.group.messages[0].text).toContain("Proposal: answer “ship”");
});

test("a shared budget's card keeps its figures up to date", async () => {
  const chat = await startChat("telegram", {
    flows: { work: { steps: { work: { prompt: "Work" } } } },
    script: [{ do: [{ usage: { usd: 2 } }, { report: { result: "" } }] }],
  });
  await chat.until(await chat.start("work"), { status: "done" });
  await chat.prisma.project.updateMany({ data: { budget: JSON.stringify({ usd: 1 }) } });
  await chat.open("work", undefined, { cause: "budget" });
  await chat.start("work");
  await expect
    .poll(() => chat.group.messages)
    .toMatchObject([{ text: expect.stringContaining("1 more flow run") }]);
});
