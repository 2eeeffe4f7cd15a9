import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { LLMock } from "@copilotkit/aimock";
import { expect, onTestFinished, test } from "vitest";
import { gate, startChat } from "../../../test/chat.ts";
import { callBack, users } from "../../../test/chat-group.ts";
import { tempFolder } from "../../../test/git.ts";
import { parseCommand } from "./commands.ts";

const fix = {
  args: { task: { type: "string", required: true } },
  steps: { implement: { run: "true", max_runs: 1, next: "implement" } },
};
const reads = (message, report) => ({ when: ["You are the chat interpreter", message], do: [{ report }] });
const confirming = (action) => [`I'll ${action}. Reply 'yes' to confirm.`];

const chatter = [
  "stop by my desk later",
  "stop 5 minutes early today?",
  "Show me your holiday photos",
  "show 3 people around",
  "list of things to buy: milk",
  "take 2 aspirin",
  "more coffee?",
  "answer me!",
  "help me move on Saturday",
  "the checkout looks nice",
  "stop",
  "yes",
  "",
];

test.each([
  ["Show #27.", { type: "show", id: 27 }],
  ["/take 27", { type: "take", id: 27 }],
  ["answer 27 stop\nand more", { action: { action: "answer", answer: "stop\nand more" } }],
  ["answer 27: 42", { action: { answer: "42" } }],
  ["more\u00a027 3", { id: 27, action: { action: "more_runs", runs: 3 } }],
  ["goto 27 review ship", { action: { action: "go_to", step: "review", answer: "ship" } }],
  ["allow 27 always", { action: { action: "allow", for_flow_run: true } }],
  ["budget 27 $2.5 tokens=100", { action: { action: "more_budget", usd: 2.5, tokens: 100 } }],
  ["more 27 3 runs!", { action: { runs: 3 } }],
  ["budget #27 usd=1 usd=2", { type: "usage" }],
  ["deny 27", { action: { action: "deny" } }],
  ["more 31", { id: 31, action: { runs: 1 } }],
  ["goto 31", { type: "usage", text: "Write it as: goto 31 STEP" }],
  ["/stop", { type: "usage" }],
])("%j is a command", (text, request) => {
  expect(parseCommand(text)).toMatchObject(request);
});

test("chatter gets no reply and costs no model call, even with a card waiting", async () => {
  const chat = await startChat("groupme", { flows: { fix } });
  await chat.open("fix", { task: "Mend the checkout" });
  for (const text of chatter) expect(await chat.say(text), text).toEqual([]);
  expect(await chat.say("give it two more tries", { user: users.stranger })).toEqual([]);
  expect(chat.agent.seen()).toEqual([]);
  expect(await chat.prisma.chatMessage.count({ where: { body: { not: null } } })).toBe(0);
});

test("commands are checked before the bot asks, and need no model", async () => {
  const chat = await startChat("groupme", {
    flows: { fix, gate, broken: { steps: { build: { run: "false" }, wait: { run: "sleep 600" } } } },
  });
  const says = async (text) => (await chat.say(text)).join("\n");
  expect(await says("/flow fix")).toContain("task is required");
  expect(await says("/flow nowhere/fix task=a")).toContain('There is no project "nowhere"');
  expect(await chat.say("/flow shop/fix task=“Mend $(it) now”")).toEqual(
    confirming("start fix in shop with task=“Mend $(it) now”"),
  );
  const id = Number(/^Done\. Started fix #(\d+)\.$/.exec(await says("yes"))[1]);
  await chat.waitAt(id, { cause: "run_limit" });
  expect(await chat.history(id, "started")).toMatchObject([
    { actor: "owner", via: "groupme", args: { task: "Mend $(it) now" } },
  ]);

  await chat.quiet();
  expect(chat.group.messages.map(({ text }) => text).join("\n")).toContain("\nWith: task=“Mend $(it) now”\n");
  expect(await says("list")).toContain(`fix #${id} (task=“Mend $(it) now”) waits`);
  expect(await says(`more ${id} 0`)).toBe("runs must be at least 1");
  expect(await says(`retry ${id}`)).toContain("does not accept retry");
  expect(await says(`take ${id}`)).toBe(`fix #${id} has no proposal. Ask for one: propose ${id}`);
  expect(await says(`answer ${await chat.open()} shipwreck`)).toBe(
    "The answer must be one of: ship, rework.",
  );
  expect(await says("yes")).toBe("");
  expect(await chat.say(`more ${id} 2`)).toEqual(
    confirming(`allow 2 more runs for fix #${id} at implement, with task=“Mend $(it) now”`),
  );
  await chat.say("yes");
  await chat.until(id, { status: "waiting", steps: { implement: { runs: 3 } } });

  const broken = await chat.open("broken");
  expect(await says(`goto ${broken} nowhere`)).toContain('no step "nowhere"');
  await chat.say(`goto ${broken} wait`);
  expect(await says("yes")).toBe(`Done. Went to wait for broken #${broken} at build; it is running at wait.`);
  expect(await says(`show ${broken}`)).toContain("is running at wait");
  await chat.say(`stop ${broken}`);
  await chat.say("yes");
  expect(await says(`stop ${broken}`)).toContain("has ended as stopped");
  expect(chat.agent.seen()).toEqual([]);
});

test("a permission's command is in its message and in the question", async () => {
  const chat = await startChat("groupme", {
    flows: { work: { steps: { work: { prompt: "Work", permissions: "ask" } } } },
    script: [
      {
        do: [{ ask: { command: "rm -r build" } }, { report: { result: "ok" } }],
      },
    ],
  });
  const id = await chat.open("work");
  expect(chat.group.messages[0].text).toMatch(/at work\n> rm -r build\nType: /);
  expect(await chat.say(`allow ${id}`)).toEqual(
    confirming(`allow it once for work #${id} at work (“rm -r build”)`),
  );
  await chat.say("yes");
  await chat.until(id, { status: "done" });
});

test("a wait's message has its project, the lines that an edit adds, and what led up to a question", async () => {
  const steps = { work: { prompt: "Work", permissions: "ask" }, test: { run: "true" }, ...gate.steps };
  const path = join(tempFolder(), ".env");
  writeFileSync(path, "A=1\nKEY=old\n");
  const chat = await startChat("telegram", {
    flows: { work: { steps } },
    script: [{ do: [{ ask: { path, text: "A=1\nKEY=\n" } }, { report: { result: "Emptied the key." } }] }],
  });
  await chat.api("/projects", { path: tempFolder() });
  const id = await chat.open("work");
  expect(chat.group.messages[0].text).toContain(`work #${id} in shop needs you`);
  expect(chat.group.messages[0].text).toContain(".env, removing 1 line\n> + KEY=\n");

  await chat.act(id, "allow");
  await chat.waitAt(id, { cause: "question" });
  await chat.quiet();
  expect(chat.group.messages.at(-1).text).toContain("> Ship it?\n> test passed\n> work: Emptied the key.");
  expect(chat.group.messages.at(-1).text).toContain(`answer ${id} OPTION[: remark]`);
});

test("a question's message gives the size of the change", async () => {
  const steps = { write: { run: "printf 'a\\nb\\n' > new.txt" }, ...gate.steps };
  const chat = await startChat("groupme", { git: true, flows: { write: { steps } } });
  await chat.open("write");
  expect(chat.group.messages[0].text).toContain("\nChanged: 1 file, +2 −0\n");
});

test("plain words become one read or one checked action, which is always confirmed", async () => {
  const chat = await startChat("groupme", { flows: { fix } });
  const id = await chat.open("fix", { task: "Mend the checkout" });
  chat.agent.rewrite([
    reads("two more tries", { action: "more_runs", flow_run_id: id, runs: 2, answer: null }),
    reads("how is the checkout", { action: "show", flow_run_id: id }),
    reads("approve the checkout", { action: "allow", flow_run_id: id }),
    reads("go with the flow", { action: "none" }),
    reads("mend the cart", { action: "start", flow: "fix", args: { task: "The cart" } }),
    { do: [{ exit: 1 }] },
  ]);
  expect(await chat.say("how is the checkout doing?")).toEqual([
    expect.stringContaining(`fix #${id} needs you`),
  ]);
  expect(await chat.say("approve the checkout")).toEqual([expect.stringContaining("does not accept allow")]);
  expect(await chat.say("just go with the flow")).toEqual([]);
  expect(await chat.say("bot, sing")).toEqual([expect.stringContaining("could not read that")]);
  expect(await chat.say("Needs You: mend the cart")).toEqual(
    confirming("start fix in shop with task=“The cart”"),
  );

  expect(await chat.say("give the checkout fix two more tries")).toEqual(
    confirming(`allow 2 more runs for fix #${id} at implement, with task=“Mend the checkout”`),
  );
  expect(await chat.history(id, "more_runs")).toEqual([]);
  await chat.say("yes");
  expect(await chat.history(id, "more_runs")).toMatchObject([{ runs: 2, actor: "owner" }]);
  expect(await chat.prisma.agentSession.count()).toBe(0);
});

test("a reading shows in Usage, counts toward the project's daily budget, and is not made once that is spent", async () => {
  const chat = await startChat("groupme");
  await chat.prisma.project.updateMany({ data: { budget: JSON.stringify({ tokens: 100 }) } });
  chat.agent.rewrite([{ do: [{ usage: { tokens: 120 } }, { report: { action: "list" } }] }]);
  expect(await chat.say("bot, what is up?")).toEqual(["Nothing needs you, and nothing is running."]);

  expect(await chat.api("/usage")).toMatchObject({
    flows: [{ flow: "(chat)", project: "shop", tokens: 120 }],
    flow_runs: [],
    today: [{ spent: { tokens: 120 } }],
  });
  expect(await chat.say("bot, and now?")).toEqual([expect.stringMatching(/is spent.*Commands still work/)]);
  expect(await chat.say("what's waiting?")).toEqual([]);
  expect((await chat.api("/usage")).total.tokens).toBe(120);
  expect(await chat.say("list")).toHaveLength(1);
});

test("a slow reading holds up nobody else, and a yes sent ahead of the question confirms nothing", async () => {
  const chat = await startChat("groupme");
  const id = await chat.open();
  chat.agent.rewrite([
    { do: [{ waitFor: join(chat.agent.folder, "go") }, { report: { action: "stop", flow_run_id: id } }] },
  ]);
  await callBack(chat.url, chat.group.message("bot, end it"));
  await callBack(chat.url, chat.group.message("yes"));
  await callBack(chat.url, chat.group.message("list", { user: users.ada }));
  await expect.poll(() => chat.group.messages.at(-1).text).toContain("Needs you: 1.");

  writeFileSync(join(chat.agent.folder, "go"), "");
  await chat.quiet();
  expect([chat.group.messages.at(-1).text]).toEqual(confirming(`stop the flow run gate #${id}`));
  expect((await chat.get(id)).status).toBe("waiting");
});

test("a plain model named as the interpreter reads in place of the default agent", async () => {
  const mock = new LLMock({ port: 0 });
  mock.on({ predicate: () => true }, { content: '{"action": "list"}' });
  const url = `${await mock.start()}/v1`;
  onTestFinished(() => mock.stop());
  const settings = { models: { plain: { url, model: "small" } } };
  const chat = await startChat("groupme", { settings, chat: { interpreter: "plain" } });
  expect(await chat.say("what's waiting?")).toEqual(["Nothing needs you, and nothing is running."]);
  expect(chat.agent.seen()).toEqual([]);
});
