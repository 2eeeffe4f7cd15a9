import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { agentBench, reportedDone } from "./agent-bench.ts";
import { realAgent, realAgents } from "./real-agents.ts";
import { agentsInstalled, isOffline, notInstalled, runOffline } from "./real-agents-offline.ts";

if (isOffline) describe.each(Object.keys(realAgents))("%s", conformance);
else {
  if (!agentsInstalled) console.warn(notInstalled);
  test.for(Object.keys(realAgents))("the real %s conforms", { timeout: 400_000 }, async (name, { skip }) => {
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

function conformance(name) {
  /** `script(cwd)` maps a prompt's words to the model's moves. Of several in one message, the last counts. */
  async function bench(script) {
    let moves = {};
    const agent = await realAgent(
      name,
      (prompt) => Object.entries(moves).findLast(([words]) => prompt.includes(words))?.[1],
    );
    onTestFinished(agent.close);
    const opened = await agentBench({ agents: { [name]: agent.settings } });
    moves = script(opened.cwd);
    return { agent, ...opened };
  }
  const changes = (cwd) => ({
    "Do the work": [{ write: join(cwd, "note.txt"), text: "hello\n" }, { run: "touch ran.txt" }, submitDone],
  });

  test("reports through submit_result, with no card, and counts its tokens", async () => {
    const { run } = await bench(() => ({ "Do the work": [submitDone] }));
    const { outcome, cards, usage } = await run();
    expect(outcome).toEqual(reportedDone);
    expect(cards).toEqual([]);
    expect(usage).toEqual({
      tokens: name === "opencode" ? 110 : 220,
      usd: name === "claude" ? expect.toSatisfy((usd) => usd > 0) : null,
    });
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

  test("does neither when denied, and still reports", async () => {
    const { run, cwd } = await bench(changes);
    const { outcome, cards } = await run({ allow: () => false });
    expect(outcome).toEqual(reportedDone);
    expect(cards).toHaveLength(2);
    expect(readdirSync(cwd)).toEqual([]);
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
      "Do the work": [{ hang: true }],
      "was cut off": [submitDone],
    }));
    await run({ prompt: "Remember teal" });
    const killed = start();
    await expect.poll(() => agent.calls.at(-1).move).toEqual({ hang: true });
    process.kill(Number(processesOf(agent)[0]), "SIGKILL");
    expect(await killed.ended).toMatchObject({ type: "failed" });
    await restart();

    expect(await run({ runId: killed.runId, resumed: true })).toMatchObject({
      outcome: reportedDone,
      warnings: [],
    });
    expect(agent.calls.at(-1).conversation).toContain("Remember teal");
  });

  test("stops in the middle of a command, and leaves no process", async () => {
    const { agent, start, cwd } = await bench(() => ({
      "Do the work": [{ run: "touch begun && sleep 600", unasked: true }],
    }));
    const run = start({ permissions: "all" });
    await expect.poll(() => existsSync(join(cwd, "begun"))).toBe(true);
    expect(processesOf(agent)).not.toEqual([]);
    run.stop();
    expect(await run.ended).toMatchObject({ type: "failed", error: "The run was stopped." });
    expect(processesOf(agent)).toEqual([]);
  });
}
