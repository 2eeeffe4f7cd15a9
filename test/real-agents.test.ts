import { EventEmitter, once } from "node:events";
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { agentBench, reportedDone } from "./agent-bench.ts";
import { processesOf } from "./agent-processes.ts";
import { png } from "./image.ts";
import { realAgent, realAgents } from "./real-agents.ts";
import { agentsInstalled, isOffline, notInstalled, runOffline } from "./real-agents-offline.ts";
import { installRegistryAgent, linkRegistryAgent, registryAgents } from "./real-registry-agents.ts";

const setups = { ...realAgents, ...registryAgents };

if (isOffline) describe.each(Object.keys(setups))("%s", { timeout: 240_000 }, conformance);
else {
  const names = process.env.TEST_AGENTS?.split(",") ?? Object.keys(realAgents);
  if (!agentsInstalled) console.warn(notInstalled);
  test.for(names)("the real %s conforms", { timeout: 1_200_000 }, async (name, { skip }) => {
    expect(Object.keys(setups)).toContain(name);
    if (name in registryAgents) await installRegistryAgent(name);
    else skip(!agentsInstalled, notInstalled);
    const output = await runOffline(["vitest", "run", import.meta.filename, "-t", `^${name} `]);
    expect(output).toMatch(/Tests +\d+ passed/);
  });
}

const submitDone = { submit: { result: "done" } };
const unasked = (run) => ({ run, unasked: true });
const changes = (cwd) => [
  { write: join(cwd, "note.txt"), text: "hello\n" },
  { run: "touch ran.txt" },
  submitDone,
];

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

/** Starting an agent takes most of the time, so each test checks several things in few runs. */
function conformance(name) {
  const setup = setups[name];
  const fromRegistry = name in registryAgents;

  /** A failure does not hide the checks after it. Skipped where the agent is known to lack the feature. */
  const check = (feature, value) =>
    setup.lacks?.includes(feature) ? undefined : expect.soft(value, feature);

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
    if (fromRegistry) linkRegistryAgent(opened.store.dataDir, name, agent.home);
    moves = script(opened.cwd);
    return { agent, ...opened };
  }

  /** What that many of the mock's replies cost. Codex and Gemini name no price. */
  const costOf = (calls) => ({
    tokens: calls * 110,
    usd: setup.usdPerCall ? expect.closeTo(calls * setup.usdPerCall, 9) : null,
    ...(["codex", "gemini"].includes(name) && { estimated: true }),
  });
  const twoCallsSoFar = { tokens: 220, ...(setup.usdPerCall && { usd: expect.toSatisfy((usd) => usd > 0) }) };

  test("keeps one session through a failed turn, a stop and a kill, and books equal steps equally", async () => {
    const error = { status: 400, error: { type: "invalid_request_error", message: "Bad request" } };
    let killed: ReturnType<typeof start> | undefined;
    const { agent, run, start, restart, store, cwd } = await bench(() => ({
      "Do step 1": [submitDone],
      "Do step 2": [submitDone],
      "Fail now": [unasked("true"), unasked("pwd"), error],
      "Do step 3": [submitDone],
      "Sleep now": [unasked("touch begun && sleep 600")],
      "Do step 4": [submitDone],
      "Do the work": [{ say: "Thinking." }],
      // Some say an error as a message, so that their failed turn gets a nudge too.
      get "without a report"() {
        return killed && [unasked("true"), { hang: true }];
      },
      "was cut off": [submitDone],
    }));
    async function step(fields, more = {}) {
      const { outcome, cards, warnings, usage } = await run(fields);
      expect({ outcome, cards }).toEqual({ outcome: reportedDone, cards: [] });
      check("session", warnings)?.toEqual([]);
      check("usage", { ...fields, usage })?.toEqual({
        ...fields,
        usage: { ...costOf(setup.submit ? 2 : 1), ...more },
      });
    }

    // A built-in agent begins its session in the user's own folder, and continues it in the sandbox.
    const { settings } = store;
    if (!fromRegistry) store.settings = () => ({ ...settings(), sandbox: "off" });
    await step({ prompt: "Do step 1" });
    store.settings = settings;
    await step({ prompt: "Do step 2" });
    check("session", agent.calls.at(-1).conversation)?.toMatch(/Do step 1.*Do step 2/);

    const failed = await run({ prompt: "Fail now", permissions: "all" });
    expect(failed.outcome.type).toBe("failed");
    check("usage of a cut turn", failed.usage)?.toMatchObject(twoCallsSoFar);
    await step({ prompt: "Do step 3" });

    const stopped = start({ prompt: "Sleep now", permissions: "all" });
    await expect.poll(() => existsSync(join(cwd, "begun"))).toBe(true);
    expect(processesOf(agent)).not.toEqual([]);
    stopped.stop();
    expect(await stopped.ended).toMatchObject({ type: "failed", error: "The run was stopped." });
    expect(processesOf(agent)).toEqual([]);
    await step({ prompt: "Do step 4" });

    killed = start({ permissions: "all" });
    await expect.poll(() => agent.calls.at(-1).move).toEqual({ hang: true });
    process.kill(Number(processesOf(agent)[0]), "SIGKILL");
    expect(await killed.ended).toMatchObject({ type: "failed" });
    check("usage of a cut turn", killed.usages.at(-1))?.toMatchObject(twoCallsSoFar);
    await restart();
    // A kill loses Claude's own total, so its next turn is priced from tokens.
    await step({ runId: killed.runId, resumed: true }, name === "claude" && { estimated: true });
    check("session", agent.calls.at(-1).conversation)?.toMatch(/Do step 1.*Do step 4/);
  });

  test("asks a question, changes and restores its model, and asks before it or its subagent acts", async () => {
    const { agent, run, cwd } = await bench((cwd) => ({
      "Do the work": [{ say: 'One thing.\n```json\n{"question": "Which colour?"}\n```' }],
      "## Answer": changes(cwd),
      "Once more": changes(cwd).toSpliced(
        2,
        0,
        { delegate: "Help out" },
        ...(name === "codex" ? [unasked("sleep 3")] : []),
      ),
      "Help out": [{ run: "touch helped" }],
    }));
    const model = setup.smallModel;
    const onSmallModel = () => agent.calls.at(-1).model.includes(model.replace(/^mock\/|\(.*/g, ""));
    expect((await run()).outcome).toMatchObject({ report: { question: "Which colour?" } });
    expect(onSmallModel()).toBe(false);

    const denied = await run({
      prompt: "## Answer\n\nTeal",
      sessionRules: [{ agent: name, operation: "set", model }],
      allow: () => false,
    });
    expect(denied.outcome).toEqual(reportedDone);
    check("session", agent.calls.at(-1).conversation)?.toMatch(/Which colour.*Teal/);
    check("model", [denied.warnings, onSmallModel()])?.toEqual([[], true]);
    check("asks", denied.cards)?.toHaveLength(2);
    check("asks", readdirSync(cwd))?.toEqual([]);

    const before = agent.calls.length;
    const { outcome, warnings, cards, usage } = await run({
      prompt: "Once more",
      sessionRules: [{ agent: name, operation: "restore_original" }],
    });
    expect(outcome).toEqual(reportedDone);
    check("model", [warnings, agent.calls.at(-1).model])?.toEqual([[], agent.calls[0].model]);
    check("edit card", cards[0])?.toMatchObject({
      scope: "workspace-edits",
      diffs: [{ path: join(cwd, "note.txt"), new_text: "hello\n" }],
    });
    check("command card", cards[1])?.toMatchObject({ command: expect.stringContaining("touch ran.txt") });
    check("edit card", readFileSync(join(cwd, "note.txt"), "utf8"))?.toBe("hello\n");
    expect(existsSync(join(cwd, "note.txt"))).toBe(true);
    expect(existsSync(join(cwd, "ran.txt"))).toBe(true);
    // Gemini's own policy lets its subagents only read.
    const helped = name === "gemini" ? [] : ["helped"];
    check("subagent", cards.slice(setup.asksToDelegate ? 3 : 2))?.toMatchObject(
      helped.map((file) => ({ command: expect.stringContaining(file) })),
    );
    check("subagent", readdirSync(cwd))?.toEqual([...helped, "note.txt", "ran.txt"]);
    const unreported = { codex: 2, gemini: 3 }[name] ?? 0;
    const cost = costOf(agent.calls.length - before - unreported);
    // Kilo's cost covers its subagent, and its tokens do not.
    check("usage", usage)?.toEqual({ ...cost, tokens: cost.tokens - (name === "kilo" ? 220 : 0) });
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

  test("sees an image, asks with its own question tool, and is interrupted and told why a command was denied", async () => {
    const asks = setup.ask ? [{ ask: "Which colour?", options: ["Teal", "Red"] }] : [];
    const { run, agent } = await bench(
      () => ({
        "Do the work": [...asks, { run: "touch ran.txt" }, { hang: true }],
        "Leave the files alone": [submitDone],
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
    check("command card", cards)?.toMatchObject([{ rules: [{ kind: "command", value: "touch ran.txt" }] }]);
    expect(agent.calls.at(-1).conversation).toMatch(/Do the work.*Leave the files alone/);
    check("image", agent.bodies.at(-1).includes(fromRegistry ? "data:image/" : png.toString("base64")))?.toBe(
      true,
    );
    const asked = {
      question: expect.stringContaining("Which colour?"),
      options: expect.arrayContaining(["Teal", "Red"]),
    };
    expect(questions).toMatchObject(asks.map(() => asked));
    expect(agent.calls.at(-1).conversation.includes("Mauve")).toBe(asks.length > 0);
  });

  test("keeps the user's deny rule under `all`, takes a message in mid-turn, and a follow-up in the same conversation", async () => {
    const { agent, start, cwd } = await bench(() => ({
      "Do the work": [
        unasked("touch forbidden"),
        unasked("touch fine"),
        unasked("touch begun && sleep 3"),
        { say: "Nearly there." },
      ],
      "Use tabs": [submitDone],
      "Add a test": name === "claude" || name === "codex" ? [submitDone] : [{ hang: true }],
      "Be brief": [submitDone],
    }));
    const [first, second] = [mailbox(), mailbox()];
    const run = start({ permissions: "all", context: "fresh", messages: first });
    await expect.poll(() => existsSync(join(cwd, "begun"))).toBe(true);
    first.send("Use tabs");
    expect(await run.ended).toEqual(reportedDone);
    check("deny rule", readdirSync(cwd))?.toEqual(["begun", "fine"]);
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

  test.runIf(fromRegistry)("edits and runs a command under `auto` with no card", async () => {
    const { run, cwd } = await bench((cwd) => ({ "Do the work": changes(cwd) }));
    expect(await run({ permissions: "auto", inWorktree: true })).toMatchObject({
      outcome: reportedDone,
      cards: [],
    });
    expect(readdirSync(cwd)).toEqual(["note.txt", "ran.txt"]);
  });

  test("as an adviser, changes nothing and raises no card", async () => {
    const { run, cwd } = await bench((cwd) => ({ "Do the work": changes(cwd) }));
    expect(await run({ adviser: true })).toMatchObject({ outcome: reportedDone, cards: [] });
    expect(readdirSync(cwd)).toEqual([]);
  });

  test("pauses at its provider's rate limit", async () => {
    const error = { type: "rate_limit_error", message: "Rate limit reached" };
    const { run } = await bench(() => ({ "Do the work": [{ status: 429, error }] }));
    expect((await run()).outcome).toMatchObject({ type: "limited" });
  });
}
