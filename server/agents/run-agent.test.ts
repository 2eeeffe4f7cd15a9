import { readdirSync, readFileSync } from "node:fs";
import { connect } from "node:net";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { agentBench, done, reportedDone, scriptedBench } from "../../test/agent-bench.ts";
import { scriptedAgent } from "../../test/agent-script.ts";
import { claude } from "./known/claude.ts";

/** By command line, since ids differ inside the sandbox. */
function isRunning(word) {
  return readdirSync("/proc").some((pid) => {
    try {
      return readFileSync(`/proc/${pid}/cmdline`, "utf8").includes(word);
    } catch {
      return false;
    }
  });
}

describe("reports", () => {
  test("the prompt goes as it is, and the json block of the reply is the report", async () => {
    const { agent, run } = await scriptedBench([{ do: [{ say: "All good." }, done] }]);
    expect((await run()).outcome).toEqual(reportedDone);
    expect(agent.prompts()).toEqual(["Do the work"]);
  });

  test("a call of submit_result counts before a json block", async () => {
    const result = "é😀".repeat(1_300_000);
    const { run } = await scriptedBench([{ do: [{ submit: { result } }, done] }]);
    const { outcome } = await run();
    expect(outcome.report.result === result).toBe(true);
  });

  test("the tool's input is one object even when the report has several forms", async () => {
    const { agent, run } = await scriptedBench([{ do: [{ submit: { result: "done" } }] }]);
    const form = (properties) => ({ type: "object", properties, required: Object.keys(properties) });
    const reportSchema = { anyOf: [form({ result: { const: 1 } }), form({ result: { const: 2 }, why: {} })] };
    await run({ reportSchema });
    expect(agent.seen("submit")[0].tools[0].inputSchema).toEqual({
      type: "object",
      properties: { result: { anyOf: [{ const: 1 }, { const: 2 }] }, why: {} },
    });
  });

  test("the report tool hangs up on a wrong pass, and is gone after its run", async () => {
    const { agent, start } = await scriptedBench([{ do: [{ hang: true }] }]);
    const run = start();
    await expect.poll(() => agent.seen("hang")).toHaveLength(1);
    const [port, pass] = agent.seen("session")[0].mcpServers[0].env.map(({ value }) => value);
    async function ping(word) {
      const socket = connect(port, "127.0.0.1");
      socket.write(`${word}{"jsonrpc":"2.0","id":1,"method":"ping"}\n`);
      for await (const reply of socket) return JSON.parse(reply);
    }
    expect(await ping(pass)).toMatchObject({ id: 1, result: {} });
    expect(await ping("0".repeat(pass.length))).toBeUndefined();
    run.stop();
    await run.ended;
    await expect(ping(pass)).rejects.toThrow("ECONNREFUSED");
  });

  test("a block in an earlier message of the turn is no report, and one nudge follows", async () => {
    const { agent, run } = await scriptedBench([
      { when: "Do the work", do: [{ report: { result: "early" } }, { run: "true" }, { say: "Hm." }] },
      { do: [done] },
    ]);
    expect((await run()).outcome).toEqual(reportedDone);
    expect(agent.prompts()[1]).toContain("without a report");
  });

  test("a second turn without a report fails the run", async () => {
    const { agent, run } = await scriptedBench([{ do: [{ say: "I added the rate limit." }] }]);
    const { outcome } = await run();
    expect(outcome).toMatchObject({
      type: "failed",
      error: expect.stringContaining("I added the rate limit."),
    });
    expect(agent.prompts()).toHaveLength(2);
  });

  test("an invalid report is repaired in the same session, and told what is wrong", async () => {
    const { agent, run } = await scriptedBench([
      { times: 1, do: [{ say: "```json\n{oops}\n```" }] },
      { times: 2, do: [{ submit: { wrong: 1 } }] },
      { do: [done] },
    ]);
    expect((await run()).outcome).toEqual({ ...reportedDone, repairs: 3 });
    expect(agent.prompts()[1]).toContain("not valid JSON");
    expect(agent.prompts()[2]).toContain("It needs a result.");
    expect(agent.seen("session")).toHaveLength(1);
  });

  test("a report that is invalid after three repairs fails the run", async () => {
    const { agent, run } = await scriptedBench([{ do: [{ report: { wrong: 1 } }] }]);
    expect((await run()).outcome).toMatchObject({
      type: "failed",
      repairs: 3,
      error: expect.stringContaining("It needs a result"),
    });
    expect(agent.prompts()).toHaveLength(4);
  });
});

test("the transcript holds the prompt, thoughts, plans, tools, messages and standard error", async () => {
  const { run } = await scriptedBench([
    { do: [{ stderr: "careful" }, { think: "Let me see" }, { plan: ["Look"] }, { run: "echo hi" }, done] },
  ]);
  const { log } = await run();
  expect(log).toContainEqual({ type: "stderr", text: "careful" });
  expect(log.filter(({ type }) => type !== "stderr")).toMatchObject([
    { type: "prompt", text: "Do the work" },
    { type: "thought", text: "Let me see" },
    { type: "plan", items: [{ content: "Look", status: "pending" }] },
    { type: "tool", title: "echo hi", kind: "execute" },
    { type: "tool", status: "completed", output: "hi" },
    { type: "message" },
  ]);
});

describe("faults", () => {
  const failure = (words) => ({ type: "failed", error: expect.stringMatching(words), repairs: 0 });

  test("a missing program is named", async () => {
    const { run } = await agentBench({ agents: { mine: { command: ["no-such-agent"] } } });
    expect((await run()).outcome).toEqual(failure(/`no-such-agent`.*not found/));
  });

  test("a program that is no agent fails with what it printed", async () => {
    const { run } = await agentBench({
      agents: { mine: { command: ["sh", "-c", "echo Usage: x; exit 2"] } },
    });
    expect((await run()).outcome).toEqual(failure(/exited while it was starting \(exit code 2\).*Usage: x/));
  });

  test("a program that prints a banner and then stays silent is given up, and ended", async () => {
    const { agent, start } = await scriptedBench({ silent: true, banner: "Press Enter" });
    vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"], shouldAdvanceTime: true });
    onTestFinished(() => vi.useRealTimers());
    const run = start();
    while (agent.seen("start").length === 0) await new Promise((next) => setTimeout(next, 20));
    vi.advanceTimersByTime(30_000);
    expect(await run.ended).toEqual(failure(/gave no answer for 30 s/));
    expect(isRunning(agent.folder)).toBe(false);
  });

  test("what an agent prints as it is closed stays out of the transcript", async () => {
    const { command } = scriptedAgent([{ do: [{ stderr: "at work" }, done] }]);
    const noisy = ["sh", "-c", '"$@"; echo shutting down >&2', "sh", ...command];
    const { log } = await (await agentBench({ agents: { mine: { command: noisy } } })).run();
    expect(log.filter(({ type }) => type === "stderr")).toEqual([
      { type: "stderr", text: expect.stringContaining("at work") },
    ]);
  });

  test("a banner before the protocol does no harm", async () => {
    const { run } = await scriptedBench({ banner: "Welcome!\n[1, 2]\n42", rules: [{ do: [done] }] });
    expect((await run()).outcome).toEqual(reportedDone);
  });

  test.each([
    [
      "an exit in mid-turn",
      [{ stderr: "boom" }, done, { exit: 3 }],
      /middle of its turn \(exit code 3\).*boom/,
    ],
    ["a refusal", [done, { stop: "refusal" }], /refused/],
    ["a token limit", [done, { stop: "max_tokens" }], /token limit/],
    ["a sign-in error", [{ error: { code: -32000, message: "Authentication required" } }], /not signed in/],
    ["a sign-in error said as a message", [{ say: "Invalid API key · Please run /login" }], /not signed in/],
    ["any other error", [{ error: { message: "Internal error", data: { details: "No disk" } } }], /No disk/],
  ])("%s fails the run at once", async (_name, actions, words) => {
    const { agent, run } = await scriptedBench([{ do: actions }]);
    expect((await run()).outcome).toEqual(failure(words));
    expect(agent.prompts()).toHaveLength(1);
  });

  const until = Date.parse("2100-01-01T00:00:00Z");
  test.each([
    ["with a reset time", { limit: until }, until],
    ["without one", { limit: true }, null],
    ["said as a message", { say: `Claude AI usage limit reached|${until / 1000}` }, until],
  ])("a limit %s is no failure", async (_name, action, until) => {
    const { run } = await scriptedBench([{ do: [action] }]);
    expect((await run()).outcome).toEqual({ type: "limited", reason: expect.stringMatching(/limit/), until });
  });

  test.each([
    ["is silent at start", { silent: true }, "start"],
    ["is at work", [{ do: [{ hang: true }] }], "hang"],
    ["ignores the cancellation and SIGTERM", [{ do: [{ hang: "deaf" }] }], "hang"],
  ])("a stop ends an agent that %s", async (_name, script, event) => {
    const { agent, start } = await scriptedBench(script);
    const run = start();
    await expect.poll(() => agent.seen(event)).toHaveLength(1);
    run.stop();
    expect(await run.ended).toEqual(failure(/stopped/));
    expect(isRunning(agent.folder)).toBe(false);
    expect(agent.seen("cancel")).toHaveLength(event === "hang" ? 1 : 0);
  });
});

describe("usage", () => {
  test("cost is a running total, and tokens add up over turns", async () => {
    const { run } = await scriptedBench([
      { times: 1, do: [{ usage: { tokens: 100, usd: 0.25 } }, { usage: { tokens: 50, usd: 0.25 } }] },
      { do: [{ usage: { tokens: 10, usd: 0.5 } }, done] },
    ]);
    const { usages, usage } = await run();
    expect(usages[0]).toEqual({ tokens: 100, usd: 0.25 });
    expect(usage).toEqual({ tokens: 160, usd: 1 });
  });

  const spend = (usd) => [{ usage: { tokens: 10, usd } }, done];

  test.each([
    ["continues with the session", {}, {}, [1, 1, 1], [1, 1, 1]],
    ["stays the same", {}, {}, [1, 0, 0.1], [1, 0, 0.1]],
    ["falls", { costRestarts: true }, {}, [1, 0.5], [1, 0.5]],
    ["is declared to restart", { costRestarts: true }, { cost_total: "process" }, [1, 1, 2], [1, 1, 2]],
    [
      "is an agent's that calls itself Claude",
      { name: claude.acpName, options: { mode: ["default"] } },
      {},
      [1, 1],
      [1, 1],
    ],
  ])("each step books its own cost where the total %s", async (_name, script, settings, spent, booked) => {
    const rules = spent.map((usd) => ({ times: 1, do: spend(usd) }));
    const { command } = scriptedAgent({ ...script, rules });
    const { run } = await agentBench({ agents: { mine: { command, ...settings } } });
    for (const usd of booked) expect((await run()).usage).toEqual({ tokens: 10, usd });
  });

  test("a total is stored as it comes, so a run that is cut off and resumed books it once", async () => {
    const { start, store } = await scriptedBench([
      { do: [{ usage: { tokens: 10, usd: 1 } }, { hang: true }] },
    ]);
    start();
    await expect.poll(async () => (await store.db.prisma.agentSession.findFirst())?.totalUsd).toBe(1);
  });

  const price = { input: 2, output: 9 };
  test.each([
    ["the list price of its model", "gpt-4o", {}, undefined, 2.5],
    ["the list price, where it says zero", "openai/gpt-4o", {}, 0, 2.5],
    ["the price in the settings", "home-made", { price }, undefined, 2],
    ["the price in the settings, before its own", "gpt-4o", { price }, 7, 2],
  ])("an agent's tokens get %s, as an estimate", async (_name, model, settings, own, usd) => {
    const rules = [{ do: [{ usage: { tokens: 1e6, usd: own } }, done] }];
    const { command } = scriptedAgent({ options: { model: [model] }, rules });
    const { run } = await agentBench({ agents: { mine: { command, ...settings } } });
    expect((await run()).usage).toEqual({ tokens: 1e6, usd, estimated: true });
  });

  test("Gemini's thoughts count, at the price of output, and its cached tokens count once", async () => {
    const usage = {
      inputTokens: 3e6,
      cachedReadTokens: 2e6,
      outputTokens: 1e6,
      thoughtTokens: 2e6,
      totalTokens: 4e6,
    };
    const { command } = scriptedAgent({
      name: "gemini-cli",
      options: { mode: ["default"] },
      usage,
      rules: [{ do: [done] }],
    });
    const { run } = await agentBench({ agents: { mine: { command, price: { ...price, cache_read: 0.5 } } } });
    expect((await run()).usage).toEqual({ tokens: 6e6, usd: 2 + 1 + 27, estimated: true });
  });

  test("a report and a cost that come just after the turn's end still count", async () => {
    const { run, agent } = await scriptedBench([{ do: [{ late: spend(1) }] }]);
    expect(await run()).toMatchObject({ outcome: reportedDone, usage: { tokens: 10, usd: 1 } });
    expect(agent.prompts()).toHaveLength(1);
  });

  test.each([
    ["tokens without a price", [{ usage: { tokens: 10 } }], 10],
    ["tokens at a price of zero", [{ usage: { tokens: 10, usd: 0 } }], 10],
    ["no word of usage", [], 0],
  ])("%s make the cost unknown", async (_name, actions, tokens) => {
    const { run } = await scriptedBench([{ do: [...actions, done] }]);
    expect((await run()).usage).toEqual({ tokens, usd: null });
  });

  test("no tokens at a price of zero cost nothing", async () => {
    const { run } = await scriptedBench([{ do: [{ usage: { usd: 0 } }, done] }]);
    expect((await run()).usage).toEqual({ tokens: 0, usd: 0 });
  });

  test("a prompt that a limit turns away leaves the cost as it was", async () => {
    const { run } = await scriptedBench([{ do: [{ limit: true }] }]);
    expect((await run()).usages).toEqual([]);
  });
});
