import { EventEmitter, once } from "node:events";
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { agentBench, reportedDone } from "./agent-bench.ts";
import { png } from "./image.ts";
import { realAgent, realAgents } from "./real-agents.ts";
import { agentsInstalled, isOffline, notInstalled, runOffline } from "./real-agents-offline.ts";

if (isOffline) describe.each(Object.keys(realAgents))("%s", conformance);
else {
  if (!agentsInstalled) console.warn(notInstalled);
  test.for(Object.keys(realAgents))("the real %s conforms", { timeout: 600_000 }, async (name, { skip }) => {
    skip(!agentsInstalled, notInstalled);
    const output = await runOffline(["vitest", "run", import.meta.filename, "-t", `^${name} `]);
    expect(output).toMatch(/Tests +\d+ passed/);
  });
}

const submitDone = { submit: { result: "done" } };

/** Every process of an agent has its own home in its environment. */
function processesOf(agent) {
  return readdirSync("/proc").filter((pid) => {
    try {
      return readFileSync(`/proc/${pid}/environ`, "utf8").includes(`HOME=${agent.settings.env.HOME}\0`);
    } catch {
      return false;
    }
  });
}

/** A task's `messages`, as the runner gives them. */
function mailbox() {
  const [waiting, confirmed, arrivals] = [[], [], new EventEmitter()];
  return {
    confirmed,
    send: (text) => waiting.push(text) && arrivals.emit("message"),
    arrival: async (signal) => waiting.length > 0 || once(arrivals, "message", { signal }),
    async take() {
      const text = waiting.shift();
      return (
        text && { text, confirm: () => confirmed.push(text), putBack: () => waiting.push(text), retract() {} }
      );
    },
  };
}

function conformance(name) {
  /** `script(cwd)` maps a prompt's words to the model's moves. Of several in one message, the last counts. */
  async function bench(script, keepBodies = false) {
    let moves = {};
    const agent = await realAgent(
      name,
      (prompt) => Object.entries(moves).findLast(([words]) => prompt.includes(words))?.[1],
      keepBodies,
    );
    onTestFinished(agent.close);
    const opened = await agentBench({ agents: { [name]: agent.settings } });
    moves = script(opened.cwd);
    return { agent, ...opened };
  }
  const changes = (cwd) => ({
    "Do the work": [{ write: join(cwd, "note.txt"), text: "hello\n" }, { run: "touch ran.txt" }, submitDone],
  });

  /** What that many of the mock's replies cost. Codex and Gemini name no price. */
  const costOf = (calls) => ({
    tokens: calls * 110,
    usd: expect.closeTo(calls * realAgents[name].usdPerCall, 9),
    ...(["codex", "gemini"].includes(name) && { estimated: true }),
  });

  test("reports through submit_result with no card, and books four equal steps of one session equally", async () => {
    const { agent, run } = await bench(() => ({ "Do step": [submitDone] }));
    for (const step of [1, 2, 3, 4]) {
      const { outcome, cards, warnings, usage } = await run({ prompt: `Do step ${step}` });
      expect({ outcome, cards, warnings, usage }).toEqual({
        outcome: reportedDone,
        cards: [],
        warnings: [],
        usage: costOf(2),
      });
    }
    expect(agent.calls.at(-1).conversation).toContain("Do step 1");
  });

  test("books what a failed turn spent, and does not book it again", async () => {
    const error = { status: 400, error: { type: "invalid_request_error", message: "Bad request" } };
    const { run } = await bench(() => ({
      "Do the work": [{ run: "true", unasked: true }, { run: "pwd", unasked: true }, error],
      "Once more": [submitDone],
    }));
    const failed = await run({ permissions: "all" });
    expect(failed.outcome.type).toBe("failed");
    expect(failed.usage).toMatchObject({ tokens: 220, usd: expect.toSatisfy((usd) => usd > 0) });
    expect((await run({ prompt: "Once more" })).usage).toEqual(costOf(2));
  });

  test("goes on with a subagent, which asks before it acts, and counts what the agent reports of it", async () => {
    const { agent, run, cwd } = await bench(() => ({
      Begin: [submitDone],
      "Do the work": [
        { delegate: "Help out" },
        ...(name === "codex" ? [{ run: "sleep 3", unasked: true }] : []),
        submitDone,
      ],
      "Help out": [{ run: "touch helped" }],
    }));
    await run({ prompt: "Begin" });
    const before = agent.calls.length;
    const { outcome, cards, usage } = await run();
    expect(outcome).toEqual(reportedDone);
    // Gemini's own policy lets its subagents only read.
    const acted = name === "gemini" ? [] : ["helped"];
    expect(cards).toMatchObject(acted.map((file) => ({ command: expect.stringContaining(file) })));
    expect(readdirSync(cwd)).toEqual(acted);
    const unreported = { codex: 2, gemini: 3 }[name] ?? 0;
    expect(usage).toEqual(costOf(agent.calls.length - before - unreported));
  });

  test("keeps the user's own deny rule, even where all is allowed", async () => {
    const { run, cwd } = await bench(() => ({
      "Do the work": [
        { run: "touch forbidden", unasked: true },
        { run: "touch fine", unasked: true },
        submitDone,
      ],
    }));
    expect((await run({ permissions: "all" })).outcome).toEqual(reportedDone);
    expect(readdirSync(cwd)).toEqual(["fine"]);
  });

  test("asks a question in a json block, and takes the answer in the same conversation on another model", async () => {
    const { agent, run } = await bench(() => ({
      "Do the work": [{ say: 'One thing.\n```json\n{"question": "Which colour?"}\n```' }],
      "## Answer": [submitDone],
      "Once more": [submitDone],
    }));
    const model = realAgents[name].smallModel;
    const onSmallModel = () => agent.calls.at(-1).model.includes(model.replace("mock/", ""));
    expect((await run()).outcome).toMatchObject({ report: { question: "Which colour?" } });
    expect(onSmallModel()).toBe(false);

    const answered = await run({
      prompt: "## Answer\n\nTeal",
      sessionRules: [{ agent: name, operation: "set", model }],
    });
    expect(answered).toMatchObject({ outcome: reportedDone, warnings: [] });
    expect(agent.calls.at(-1).conversation).toMatch(/Which colour.*Teal/);
    expect(onSmallModel()).toBe(true);

    const restored = await run({
      prompt: "Once more",
      sessionRules: [{ agent: name, operation: "restore_original" }],
    });
    expect(restored).toMatchObject({ outcome: reportedDone, warnings: [] });
    expect(agent.calls.at(-1).model).toBe(agent.calls[0].model);
  });

  test("asks before an edit and a command, and does them when allowed", async () => {
    const { run, cwd } = await bench(changes);
    const { outcome, cards } = await run();
    expect(outcome).toEqual(reportedDone);
    expect(cards).toMatchObject([
      { scope: "workspace-edits", diffs: [{ path: join(cwd, "note.txt"), new_text: "hello\n" }] },
      { command: expect.stringContaining("touch ran.txt") },
    ]);
    expect(readFileSync(join(cwd, "note.txt"), "utf8")).toBe("hello\n");
    expect(existsSync(join(cwd, "ran.txt"))).toBe(true);
  });

  test.runIf(name === "codex")(
    "runs its own sandbox inside ours, where an unasked command only reads",
    async () => {
      const { run, cwd, agent } = await bench(() => ({
        "Do the work": [
          { run: "cat note.txt", unasked: true },
          { run: "touch ran.txt", unasked: true },
          submitDone,
        ],
      }));
      writeFileSync(join(cwd, "note.txt"), "The colour is teal");
      const { outcome } = await run({ allow: ({ command }) => !command?.includes("touch") });
      expect(outcome).toEqual(reportedDone);
      expect(agent.calls.at(-1).conversation).toContain("The colour is teal");
      expect(readdirSync(cwd)).toEqual(["note.txt"]);
    },
  );

  test("continues in the sandbox a session that it began in the user's own folder", async () => {
    const { run, agent, store } = await bench(() => ({ "Do step": [submitDone] }));
    const { settings } = store;
    store.settings = () => ({ ...settings(), sandbox: "off" });
    await run({ prompt: "Do step 1" });
    store.settings = settings;
    expect(await run({ prompt: "Do step 2" })).toMatchObject({ outcome: reportedDone, warnings: [] });
    expect(agent.calls.at(-1).conversation).toMatch(/Do step 1.*Do step 2/);
  });

  test("does neither when denied, and still reports", async () => {
    const { run, cwd } = await bench(changes);
    const { outcome, cards } = await run({ allow: () => false });
    expect(outcome).toEqual(reportedDone);
    expect(cards).toHaveLength(2);
    expect(readdirSync(cwd)).toEqual([]);
  });

  test("sees an image, asks with its own question tool, and is interrupted and told why a command was denied", async () => {
    const asks = realAgents[name].ask ? [{ ask: "Which colour?", options: ["Teal", "Red"] }] : [];
    const { run, agent } = await bench(
      () => ({
        "Do the work": [...asks, { run: "touch ran.txt" }, { hang: true }],
        // Claude sends the denied call's result with the prompt, which the mock counts as a move.
        "Leave the files alone": [submitDone, submitDone],
      }),
      true,
    );
    const [inbox, questions] = [[], []];
    const { outcome, cards } = await run({
      inbox,
      allow: () => !inbox.push("Leave the files alone."),
      images: [{ type: "image", mimeType: "image/png", data: png.toString("base64") }],
      askQuestion: async (question) => questions.push(question) && "Mauve",
    });
    expect(outcome).toEqual(reportedDone);
    expect(cards).toMatchObject([{ rules: [{ kind: "command", value: "touch ran.txt" }] }]);
    expect(agent.calls.at(-1).conversation).toMatch(/Do the work.*Leave the files alone/);
    expect(agent.bodies.at(-1)).toContain(png.toString("base64"));
    const asked = {
      question: expect.stringContaining("Which colour?"),
      options: expect.arrayContaining(["Teal", "Red"]),
    };
    expect(questions).toMatchObject(asks.map(() => asked));
    expect(agent.calls.at(-1).conversation.includes("Mauve")).toBe(asks.length > 0);
  });

  test("takes a message in mid-turn, and a follow-up in the same conversation", async () => {
    const { agent, start, cwd } = await bench(() => ({
      "Do the work": [{ run: "touch begun && sleep 3", unasked: true }, { say: "Nearly there." }],
      // Claude puts it ahead of the command's result, which the mock counts as a move.
      "Use tabs": name === "claude" ? [{ say: "Unused" }, submitDone] : [submitDone],
      "Add a test": name === "claude" || name === "codex" ? [submitDone] : [{ hang: true }],
      "Be brief": [submitDone],
    }));
    const [first, second] = [mailbox(), mailbox()];
    const run = start({ permissions: "all", context: "fresh", messages: first });
    await expect.poll(() => existsSync(join(cwd, "begun"))).toBe(true);
    first.send("Use tabs");
    expect(await run.ended).toEqual(reportedDone);
    expect(first.confirmed).toEqual(["Use tabs"]);
    // Claude and Codex take it into their turn. The others need a new prompt.
    const steered = run.log.some(({ type, text }) => type === "prompt" && text === "Use tabs");
    expect(steered).toBe(name === "claude" || name === "codex");

    const followUp = start({
      prompt: "Add a test",
      context: "fresh",
      runId: run.runId,
      followsUp: true,
      messages: second,
    });
    if (!steered) {
      // Before the model has replied at all.
      await expect.poll(() => agent.calls.at(-1).move).toEqual({ hang: true });
      second.send("Be brief");
    }
    expect(await followUp.ended).toEqual(reportedDone);
    const { conversation } = agent.calls.at(-1);
    expect(conversation).toMatch(/Do the work.*Use tabs.*Add a test/);
    expect(conversation.match(/Use tabs/g)).toHaveLength(1);
  });

  test("as an adviser, changes nothing and raises no card", async () => {
    const { run, cwd } = await bench(changes);
    expect(await run({ adviser: true })).toMatchObject({ outcome: reportedDone, cards: [] });
    expect(readdirSync(cwd)).toEqual([]);
  });

  test("pauses at its provider's rate limit", async () => {
    const error = { type: "rate_limit_error", message: "Rate limit reached" };
    const { run } = await bench(() => ({ "Do the work": [{ status: 429, error }] }));
    expect((await run()).outcome).toMatchObject({ type: "limited" });
  });

  test("resumes its conversation after a kill in mid-turn", async () => {
    const { agent, run, start, restart } = await bench(() => ({
      "Remember teal": [submitDone],
      "Do the work": [{ say: "Thinking." }],
      "without a report": [{ run: "true", unasked: true }, { hang: true }],
      "was cut off": [submitDone],
    }));
    await run({ prompt: "Remember teal" });
    const killed = start({ permissions: "all" });
    await expect.poll(() => agent.calls.at(-1).move).toEqual({ hang: true });
    process.kill(Number(processesOf(agent)[0]), "SIGKILL");
    expect(await killed.ended).toMatchObject({ type: "failed" });
    expect(killed.usages.at(-1)).toMatchObject({ tokens: 220, usd: expect.toSatisfy((usd) => usd > 0) });
    await restart();

    expect(await run({ runId: killed.runId, resumed: true })).toMatchObject({
      outcome: reportedDone,
      warnings: [],
      usage: costOf(2),
    });
    expect(agent.calls.at(-1).conversation).toContain("Remember teal");
  });

  test("stops in the middle of a command, and leaves no process", async () => {
    const {
      agent,
      start,
      run: next,
      cwd,
    } = await bench(() => ({
      "Once more": [submitDone],
      "Do the work": [{ run: "touch begun && sleep 600", unasked: true }],
    }));
    const run = start({ permissions: "all" });
    await expect.poll(() => existsSync(join(cwd, "begun"))).toBe(true);
    expect(processesOf(agent)).not.toEqual([]);
    run.stop();
    expect(await run.ended).toMatchObject({ type: "failed", error: "The run was stopped." });
    expect(processesOf(agent)).toEqual([]);
    expect((await next({ prompt: "Once more" })).usage).toEqual(costOf(2));
  });
}
