import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { git, tempFolder } from "../../test/git.ts";
import { spawnServer, startServer } from "../../test/server.ts";
import { replayHistory } from "../engine/replay.ts";
import { digestsOf } from "../improve/digest.ts";
import { replayAgainst } from "../improve/replay/replay-against.ts";
import { readHistory } from "../store/read-flow-runs.ts";
import { cleanWorktrees } from "../upkeep/clean-worktrees.ts";
import { readLane } from "./list-flow-runs.ts";

const hang = [{ hang: true }];
const done = (result = "done") => [{ report: { result } }];
const say = (server, id, text) => server.api(`/flow-runs/${id}/message`, { text });
const told = ({ agent }, text) => agent.seen("prompt", "steer").filter((each) => each.text.includes(text));
const untilHung = ({ agent }, times = 1) => expect.poll(() => agent.seen("hang").length).toBe(times);
const build = { steps: { build: { prompt: "Build it", max_runs: 1 } } };

async function expectReplay({ app }, id) {
  const history = await readHistory(app.db.prisma, id);
  const { events } = replayHistory((await app.flowRuns.head(id)).flow, history);
  expect(JSON.parse(JSON.stringify(events))).toEqual(history);
}

test.each([
  { steers: true, how: "steer", cancels: 0 },
  { steers: false, how: "prompt", cancels: 1 },
])("a message reaches a running agent as a $how, also in a child, and uses up no run", async (each) => {
  const server = await startServer({
    flows: { build, outer: { steps: { inner: { flow: "build" } } } },
    script: { steers: each.steers, rules: [{ when: "Use tabs", do: done("tabs") }, { do: hang }] },
  });
  for (const [index, flow] of ["build", "outer"].entries()) {
    const id = await server.start(flow);
    await untilHung(server, index + 1);
    expect(await say(server, id, "Use tabs")).toMatchObject({ id });
    const { steps } = await server.until(id, { status: "done", result: "tabs", messages: [] });
    expect(Object.values(steps)).toMatchObject([{ runs: 1 }]);
    expect(await server.history(id, "message")).toMatchObject([{ actor: "owner", text: "Use tabs" }]);
    await expectReplay(server, id);

    const [{ head, steps: tally }] = await digestsOf(server.app, [await server.app.flowRuns.head(id)]);
    const [step] = Object.keys(steps);
    expect(tally.get(step)).toMatchObject({ waited: true });
    const recorded = { flow: head.flow, history: await readHistory(server.app.db.prisma, id), step };
    expect(replayAgainst(recorded, head.flow)).toMatchObject({ differences: [], caveats: [{ step }] });
  }
  expect(told(server, "Use tabs")).toMatchObject(
    told(server, "Build it").map(({ session }) => ({ type: each.how, session })),
  );
  expect(server.agent.seen("cancel")).toHaveLength(2 * each.cancels);
});

test("messages in quick succession each arrive once, in order", async () => {
  const server = await startServer({ flows: { build }, script: { steers: true, rules: [{ do: hang }] } });
  const id = await server.start("build");
  await untilHung(server);
  const texts = Array.from({ length: 15 }, (_, index) => `Note ${index}.`);
  for (const text of texts) await say(server, id, text);
  await server.until(id, { messages: [] });
  expect(told(server, "Note").flatMap(({ text }) => text.match(/Note \d+\./g))).toEqual(texts);
});

test("a message waits for the next agent step, settles no wait, and is delivered once through crashes", async () => {
  const server = await spawnServer({
    flows: { gated: { steps: { gate: { ask: "Go?" }, ...build.steps } } },
    script: [{ when: "cut off", do: done() }, { do: hang }],
  });
  const id = await server.start("gated");
  const { wait_id } = await server.waitAt(id);
  for (const _ of [1, 2])
    await server.send(`/flow-runs/${id}/message`, { text: "Use tabs" }, { "idempotency-key": "one" });
  const { messages, ...waiting } = await say(server, id, "Use spaces");
  expect(waiting).toMatchObject({ needs_you: { wait_id }, message_effect: "pending" });
  expect(messages).toMatchObject([{ text: "Use tabs" }, { text: "Use spaces" }]);
  await server.api(`/flow-runs/${id}/withdraw`, { message_id: messages[1].message_id });
  for (const [text, status] of [
    [" ", 400],
    ["x".repeat(65 * 1024), 413],
  ])
    expect((await server.send(`/flow-runs/${id}/message`, { text })).status).toBe(status);

  await server.kill();
  await server.restart();
  await server.act(id, "answer", { answer: "yes" });
  await untilHung(server);
  await server.until(id, { messages: [] });
  const late = await server.send(`/flow-runs/${id}/withdraw`, { message_id: messages[0].message_id });
  expect(late.status).toBe(409);
  await server.kill();
  await server.restart();
  await server.until(id, { status: "done" });
  expect([told(server, "Use tabs").length, told(server, "Use spaces").length]).toEqual([1, 0]);
});

test.each(["build", "outer"])(
  "a pause of %s stops the agent, and resume names the changed files",
  async (flow) => {
    const server = await startServer({
      git: true,
      flows: { build, outer: { steps: { inner: { flow: "build" } } } },
      script: [{ when: "Keep my edit", do: done() }, { do: [{ write: "agent.txt" }, ...hang] }],
    });
    const id = await server.start(flow);
    await untilHung(server);
    const paused = await server.api(`/flow-runs/${id}/pause`, {});
    expect(paused.needs_you).toMatchObject({ cause: "paused", actions: ["resume", "go_to", "stop"] });
    expect((await server.api("/flow-runs?status=waiting")).items).toHaveLength(1);
    expect(server.app.runner.liveRuns).toBe(0);
    expect((await server.send(`/flow-runs/${id}/pause`, {})).status).toBe(409);

    const { path } = await server.api(`/flow-runs/${id}/workspace`);
    writeFileSync(join(path, "person.txt"), "mine\n");
    await server.act(id, "resume", { note: "Keep my edit" });
    const { steps } = await server.until(id, { status: "done" });
    expect(Object.values(steps)).toMatchObject([{ runs: 1 }]);
    const [first, second] = server.agent.seen("prompt");
    expect(second).toMatchObject({
      session: first.session,
      text: expect.stringContaining("added: person.txt"),
    });
    expect(second.text).not.toContain("agent.txt");
    await expectReplay(server, id);
  },
);

test("a pause lets a command finish once, and holds the next step", async () => {
  const marks = tempFolder();
  const run = `echo ran >> ${marks}/runs; until [ -e ${marks}/go ]; do sleep 0.05; done`;
  const server = await startServer({
    flows: { deploy: { steps: { deploy: { run }, after: { run: `touch ${marks}/after` } } } },
  });
  const id = await server.start("deploy");
  await expect.poll(() => existsSync(join(marks, "runs"))).toBe(true);
  const { wait_id } = (await server.api(`/flow-runs/${id}/pause`, {})).needs_you;
  writeFileSync(join(marks, "go"), "");
  await server.waitAt(id, { wait_id, step: "after" });
  expect(existsSync(join(marks, "after"))).toBe(false);
  await server.act(id, "resume");
  await server.until(id, { status: "done", steps: { deploy: { runs: 1 }, after: { runs: 1 } } });
  expect(readFileSync(join(marks, "runs"), "utf8")).toBe("ran\n");
  expect((await server.send(`/flow-runs/${id}/message`, { text: "More" })).status).toBe(409);
});

test("a message that the agent failed on is pending again, and a new conversation is told it too", async () => {
  const server = await startServer({
    flows: { gated: { steps: { gate: { ask: "Go?" }, build: { prompt: "Build it", context: "fresh" } } } },
    script: [
      { times: 1, do: [{ exit: 1 }] },
      { times: 1, do: [{ report: { question: "Which file?" } }] },
      { do: done() },
    ],
  });
  const id = await server.start("gated");
  await say(server, id, "Use tabs");
  await server.act(id, "answer", { answer: "yes" });
  await server.until(id, {
    needs_you: { cause: "failed" },
    messages: [{ text: "Use tabs", sending: false }],
  });
  await server.act(id, "retry");
  await server.until(id, { needs_you: { cause: "question" }, messages: [] });
  await server.act(id, "answer", { answer: "All" });
  await server.until(id, { status: "done" });
  expect(new Set(told(server, "Use tabs").map(({ session }) => session)).size).toBe(3);
});

const reviewed = {
  steps: {
    plan: { prompt: "Plan it", permissions: "read_only" },
    build: { prompt: "Build it", context: "fresh", max_runs: 1 },
    check: { run: "ls" },
    review: { prompt: "Review it", permissions: "read_only", context: "fresh" },
    approve: { ask: "Good?" },
  },
};

test.each(["reviewed", "outer"])(
  "a follow-up of %s keeps its branch and conversation after a clean-up",
  async (flow) => {
    const server = await startServer({
      git: true,
      flows: { reviewed, outer: { steps: { inner: { flow: "reviewed" } } } },
      script: [
        { when: "Add two", do: [{ write: "two.txt" }, ...done()] },
        { when: "Build it", do: [{ write: "one.txt" }, ...done()] },
        { do: done() },
      ],
    });
    async function approve() {
      const waiting = async () => (await server.api("/flow-runs?status=waiting")).items;
      await expect.poll(waiting).toHaveLength(1);
      await server.act((await waiting())[0].id, "answer", { answer: "yes" });
    }
    const first = await server.start(flow);
    await approve();
    await server.until(first, { status: "done", message_effect: "follow_up" });
    const { branch, path } = await server.api(`/flow-runs/${first}/workspace`);
    expect(await cleanWorktrees(server.app, Date.now() + 1e12)).toEqual([first]);

    const [one, other] = await Promise.all([
      say(server, first, "Add two"),
      say(server, first, "And be brief"),
    ]);
    expect([one.follows, other.id]).toEqual([first, one.id]);
    await approve();
    await server.until(one.id, { status: "done" });
    expect(await server.get(first)).toMatchObject({ status: "done", followed_by: one.id });
    for (const id of [first, one.id])
      expect(await server.api(`/flow-runs/${id}/workspace`)).toMatchObject({ branch, path });
    expect(git(server.projectDir, "ls-tree", "--name-only", branch)).toMatch(/one.txt.*two.txt/s);
    const [built, again] = told(server, "Build it");
    expect(again).toMatchObject({ session: built.session, text: expect.stringContaining("Add two") });
    expect(["Plan it", "Review it", "And be brief"].map((text) => told(server, text).length)).toEqual([
      1, 2, 1,
    ]);
    const { items } = await readLane(server.app, { lane: "ended", limit: 10 });
    expect(items.map(({ id }) => id)).toEqual([one.id]);
    await expectReplay(server, one.id);
  },
);

test("a message that a stop overtook is offered as a follow-up, which needs no work to have been done", async () => {
  const server = await startServer({
    git: true,
    flows: { gated: { steps: { ...build.steps, gate: { ask: "Good?" } } } },
    script: [{ when: "Add two", do: [{ write: "two.txt" }, ...done()] }, { do: done() }],
  });
  const first = await server.start("gated");
  await server.waitAt(first);
  await say(server, first, "Add two");
  expect(await server.act(first, "stop")).toMatchObject({ messages: [{ text: "Add two" }] });
  await expect.poll(async () => (await server.app.db.prisma.workspace.findFirst())?.stage).toBe("saved");
  expect(await cleanWorktrees(server.app, Date.now() + 1e12)).toEqual([first]);

  const { id } = await say(server, first, "Add two");
  await server.act(id, "answer", { answer: "yes" });
  await server.until(id, { status: "done" });
  const { branch } = await server.api(`/flow-runs/${id}/workspace`);
  expect(git(server.projectDir, "ls-tree", "--name-only", branch)).toContain("two.txt");
  expect(told(server, "Add two")).toHaveLength(1);
});

test("a message after a landing that needed no agent goes to the agent that did the work", async () => {
  const server = await startServer({
    git: true,
    flows: { build },
    script: [
      { when: "Add two", do: [{ write: "two.txt" }, ...done()] },
      { when: "Build it", do: [{ write: "one.txt" }, ...done()] },
    ],
  });
  const first = await server.start("build");
  await server.until(first, { status: "done" });
  const landing = await server.api(`/flow-runs/${first}/land`, {});
  await server.until(landing.id, { status: "done", unmerged: false });

  const { id } = await say(server, first, "Add two");
  await server.until(id, { status: "done", flow: "build", follows: landing.id, unmerged: true });
  expect(told(server, "Add two")).toMatchObject([{ session: told(server, "Build it")[0].session }]);
  await expectReplay(server, id);
  await server.until((await server.api(`/flow-runs/${id}/land`, {})).id, { status: "done" });
  expect(git(server.projectDir, "log", "-1", "--format=%s", "--name-only")).toBe("Add two\n\ntwo.txt");
});
