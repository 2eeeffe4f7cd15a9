import { describe, expect, test } from "vitest";
import { agentBench, done, reportedDone, scriptedBench } from "../../../test/agent-bench.ts";
import { scriptedAgent } from "../../../test/agent-script.ts";

const rules = [{ when: "Hang", do: [{ hang: true }] }, { do: [done] }];

/** The session of each prompt, numbered in the order of first use. */
function sessionsOf(agent) {
  const ids = agent.seen("prompt").map(({ session }) => session);
  return ids.map((id) => [...new Set(ids)].indexOf(id));
}

describe("context", () => {
  test("shared continues, reset begins again, and fresh runs, advisers and other flow runs stay apart", async () => {
    const { agent, run } = await scriptedBench(rules);
    const tasks = [
      {},
      { context: "fresh" },
      { adviser: true },
      {},
      { context: "reset" },
      {},
      { flowRunId: 2 },
    ];
    for (const task of tasks) await run(task);
    expect(sessionsOf(agent)).toEqual([0, 1, 2, 0, 3, 3, 4]);
  });

  test.each(["shared", "reset", "fresh"])(
    "a %s run that was cut off resumes in its session",
    async (context) => {
      const { agent, start, run, restart } = await scriptedBench(rules);
      const cut = start({ context, prompt: "Hang" });
      await expect.poll(() => agent.seen("hang")).toHaveLength(1);
      cut.stop();
      await cut.ended;
      await restart();
      await run({ context, runId: cut.runId, resumed: true });
      expect(sessionsOf(agent)).toEqual([0, 0]);
      expect(agent.prompts()[1]).toMatch(/^Do the work\n\nThis run was cut off/);
    },
  );

  test("a reset that was cut off before it began still resets", async () => {
    const { agent, run } = await scriptedBench(rules);
    await run();
    await run({ context: "reset", resumed: true });
    expect(sessionsOf(agent)).toEqual([0, 1]);
  });

  test("what a loaded session replays is neither logged nor taken as the report", async () => {
    const { agent, run } = await scriptedBench({ continues: "load", rules });
    await run();
    agent.rewrite({ continues: "load", rules: [{ do: [] }] });
    const { outcome, log } = await run();
    expect(agent.seen("session").map(({ how }) => how)).toEqual(["new", "load"]);
    expect(outcome.type).toBe("failed");
    expect(JSON.stringify(log)).not.toContain("replayed");
  });

  test.each([
    ["cannot continue sessions", { continues: "no" }, 0],
    ["has lost the session", { forgets: true }, 1],
    ["crashes on its stored session", { crashesOnContinue: true }, 1],
  ])("an agent that %s gets a new one and the whole prompt", async (_name, settings, warnings) => {
    const { agent, run } = await scriptedBench({ ...settings, rules });
    await run();
    const second = await run();
    expect(second.outcome).toEqual(reportedDone);
    expect(second.warnings).toHaveLength(warnings);
    expect(agent.prompts()).toEqual(["Do the work", "Do the work"]);
  });

  const failing = (times) => [{ when: "Fail", times, do: [{ error: { message: "Bad history" } }] }, ...rules];

  test("a session in which two runs in a row fail at once is replaced", async () => {
    const { agent, run } = await scriptedBench(failing(2));
    await run();
    expect((await run({ prompt: "Fail" })).outcome.error).toBe("Bad history");
    expect((await run({ prompt: "Fail" })).outcome.error).toContain("A retry starts a new session.");
    expect(await run()).toMatchObject({
      outcome: reportedDone,
      warnings: [expect.stringContaining("new one")],
    });
    expect(sessionsOf(agent)).toEqual([0, 0, 0, 1]);
  });

  test("a session is kept where a new one fails in the same way", async () => {
    const { agent, run } = await scriptedBench(failing(3));
    for (const prompt of ["Work", "Fail", "Fail", "Fail", "Work"]) await run({ prompt });
    expect(sessionsOf(agent)).toEqual([0, 0, 0, 1, 0]);
  });

  test("stored options that cannot be read do not stop a run", async () => {
    const { run, store } = await scriptedBench(rules);
    await run();
    await store.db.prisma.agentSession.updateMany({ data: { applied: "{" } });
    expect((await run()).outcome).toEqual(reportedDone);
  });

  test("an update of a call that was never announced, and one of an unknown kind, do no harm", async () => {
    const early = { update: { sessionUpdate: "tool_call_update", toolCallId: "x", status: "completed" } };
    const { run } = await scriptedBench([{ do: [early, { update: { sessionUpdate: "novel" } }, done] }]);
    expect((await run()).outcome).toEqual(reportedDone);
  });

  test("a session outlasts a lapsed sign-in", async () => {
    const { agent, run } = await scriptedBench(rules);
    await run();
    agent.rewrite({ sessionError: { code: -32000, message: "Authentication required" } });
    expect(await run()).toMatchObject({
      outcome: { error: expect.stringContaining("not signed in") },
      warnings: [],
    });
    agent.rewrite(rules);
    await run();
    expect(sessionsOf(agent)).toEqual([0, 0]);
  });
});

describe("session rules", () => {
  const options = { model: ["large", "small", "tiny"], effort: ["high", "low"], fast: [false] };
  const original = { model: "large", effort: "high", fast: false };
  const set = (fields) => ({ sessionRules: [{ agent: "mine", operation: "set", ...fields }] });
  const restore = { sessionRules: [{ agent: "mine", operation: "restore_original" }] };

  async function bench(settings = {}) {
    const opened = await scriptedBench({ options, rules, ...settings });
    /** What the agent was set to when its prompt came, and the run's warnings. */
    async function step(task) {
      const { outcome, warnings } = await opened.run(task);
      expect(outcome).toEqual(reportedDone);
      return { ...opened.agent.seen("prompt").at(-1).options, warnings };
    }
    return { ...opened, step };
  }

  test("set matches in any letter case, on the first step too, and changes only what it names", async () => {
    const { step, agent } = await bench();
    expect(await step(set({ agent: "MINE", model: "small" }))).toEqual({
      ...original,
      model: "small",
      warnings: [],
    });
    expect(await step(set({ options: { fast: true } }))).toEqual({
      model: "small",
      effort: "high",
      fast: true,
      warnings: [],
    });
    expect(sessionsOf(agent)).toEqual([0, 0]);
  });

  test("a task's own model and options hold for that task alone, in any context", async () => {
    const { step, agent } = await bench({ savesOptions: true });
    const own = { model: "tiny", options: { fast: true } };
    const changed = { model: "tiny", effort: "high", fast: true, warnings: [] };
    expect(await step(own)).toEqual(changed);
    expect(await step({})).toEqual({ ...original, warnings: [] });
    expect(await step({ ...own, context: "fresh" })).toEqual(changed);
    expect(await step({ ...own, ...set({ model: "small" }) })).toEqual(changed);
    expect(await step({})).toEqual({ ...original, model: "small", warnings: [] });
    expect(sessionsOf(agent)).toEqual([0, 0, 1, 0, 0]);
  });

  test("a task's own values that are refused give one warning, and cannot change the mode", async () => {
    const { step } = await bench({ options: { ...options, mode: ["default", "yolo"] } });
    expect(await step({ model: "huge", options: { effort: "low", mode: "yolo" } })).toEqual({
      ...original,
      effort: "low",
      mode: "default",
      warnings: [expect.stringMatching(/step's model and options: model stays large; mode follows/)],
    });
  });

  test("no match and keep do nothing, silently", async () => {
    const { step, agent } = await bench();
    expect(await step(set({ agent: "claude", model: "small" }))).toEqual({ ...original, warnings: [] });
    expect(await step(set({ operation: "keep" }))).toEqual({ ...original, warnings: [] });
    expect(agent.seen("option")).toEqual([]);
  });

  test("applied values outlast their step, a restart and a reset", async () => {
    const { step, restart } = await bench();
    const changed = await step(set({ model: "small", options: { effort: "low" } }));
    expect(changed).toEqual({ model: "small", effort: "low", fast: false, warnings: [] });
    await restart();
    expect(await step({})).toEqual(changed);
    expect(await step({ context: "reset" })).toEqual(changed);
  });

  test("restore_original returns to the one snapshot, less any option that is no longer offered", async () => {
    const { step, agent } = await bench();
    await step(set({ model: "small", options: { effort: "low", fast: true } }));
    agent.rewrite({ rules, options: { model: ["tiny", "small", "large"], effort: ["low", "high"] } });
    await step({ context: "reset", ...set({ model: "tiny" }) });
    expect(await step(restore)).toEqual({ model: "large", effort: "high", warnings: [] });
    expect(await step({})).toEqual({ model: "large", effort: "high", warnings: [] });
  });

  test("the model is set first, since it decides which options there are", async () => {
    const { step } = await bench({ offers: { large: [] } });
    expect(await step(set({ options: { effort: "low" }, model: "small" }))).toMatchObject({
      effort: "low",
      warnings: [],
    });
  });

  test.each([false, true])(
    "rules come after a reset, and before the mode and the prompt (older: %s)",
    async (older) => {
      const { step, agent } = await bench({
        older,
        options: { model: options.model, mode: ["auto", "default"] },
      });
      await step({});
      await step({ context: "reset", ...set({ model: "small" }) });
      expect(agent.seen("session", "option", "prompt").slice(-4)).toMatchObject([
        { type: "session", how: "new" },
        { id: "model", value: "small" },
        { id: "mode", value: "default" },
        { type: "prompt" },
      ]);
    },
  );

  test("refused fields give one warning of what stays, with no secret, and the rest hold", async () => {
    const { step } = await bench({ refuses: ["tiny"] });
    await step(set({ model: "small" }));
    const held = { model: "small", effort: "high", fast: true };
    expect(
      await step(set({ model: "tiny", options: { effort: "sk-mine", fast: true, key: "sk-mine" } })),
    ).toEqual({
      ...held,
      warnings: [
        'The agent "mine" refused part of the session rules: model stays small; effort stays high; key is not offered.',
      ],
    });
    expect(await step({})).toEqual({ ...held, warnings: [] });
  });

  test("a rule cannot take the agent out of its asking mode", async () => {
    const { step } = await bench({ options: { mode: ["auto", "default"] } });
    expect(await step(set({ options: { mode: "auto" } }))).toEqual({
      mode: "default",
      warnings: [expect.stringContaining("mode follows the step's permissions")],
    });
    expect(await step(restore)).toEqual({ mode: "default", warnings: [] });
  });

  test("on a fresh session a rule changes nothing, there or in the original, and warns", async () => {
    const { step } = await bench();
    const warned = { ...original, warnings: [expect.stringContaining("shared session")] };
    expect(await step({ context: "fresh", ...set({ model: "small" }) })).toEqual(warned);
    await step({});
    expect(await step({ context: "fresh", ...set({ model: "small" }) })).toEqual(warned);
    expect(await step({})).toEqual({ ...original, warnings: [] });
  });

  test("each agent's shared session follows the rules that name it, and has its own snapshot", async () => {
    const [mine, other] = [scriptedAgent({ options, rules }), scriptedAgent({ options, rules })];
    const { run } = await agentBench({
      agents: { mine: { command: mine.command }, other: { command: other.command } },
    });
    await run({ agent: "mine" });
    expect((await run({ agent: "other", ...set({ model: "small" }) })).warnings).toHaveLength(1);
    expect((await run({ agent: "other", ...set({ agent: "other", model: "small" }) })).warnings).toEqual([]);
    await run({ agent: "other" });
    await run({ agent: "other", sessionRules: [{ agent: "other", operation: "restore_original" }] });
    expect(other.seen("prompt").map(({ options }) => options.model)).toEqual([
      "large",
      "small",
      "small",
      "large",
    ]);
    expect(mine.seen("option")).toEqual([]);
    expect(mine.seen("session")).toHaveLength(1);
  });

  test("with no snapshot a rule changes nothing, and warns", async () => {
    const { step, agent } = await bench({ options: {} });
    expect(await step(restore)).toEqual({ warnings: [expect.stringContaining("no snapshot")] });
    agent.rewrite({ options, rules });
    expect(await step(set({ model: "small" }))).toEqual({
      ...original,
      warnings: [expect.stringContaining("no snapshot")],
    });
  });
});
