import { setTimeout as delay } from "node:timers/promises";
import { LLMock } from "@copilotkit/aimock";
import { Agent, getGlobalDispatcher, setGlobalDispatcher } from "undici";
import { expect, onTestFinished, test } from "vitest";
import { agentBench, reportedDone } from "../../test/agent-bench.ts";

async function modelBench(...replies) {
  const mock = new LLMock({ port: 0 });
  const usage = { prompt_tokens: 90, completion_tokens: 10, total_tokens: 100 };
  mock.on({ predicate: () => true }, async ({ messages }) => {
    const { after, ...reply } = replies[(messages.length - 1) / 2];
    await after?.();
    return reply.error ? reply : { ...reply, usage };
  });
  const url = `${await mock.start()}/v1`;
  onTestFinished(() => mock.stop());
  const plain = { url, model: "small", api_key: "sk-secret" };
  const priced = { ...plain, price: { input: 1000, output: 2000 } };
  const { run } = await agentBench({ models: { plain, priced, listed: { url, model: "gpt-4o" } } });
  return { mock, run: (fields) => run({ agent: "plain", adviser: true, ...fields }) };
}

test("a plain model advises, is repaired like an agent, and its cost is unknown", async () => {
  const { run, mock } = await modelBench(
    { content: '```json\n{"wrong": 1}\n```' },
    { content: '{"result": "done"}' },
  );
  const { outcome, usage } = await run();
  expect(outcome).toEqual({ ...reportedDone, repairs: 1 });
  expect(usage).toEqual({ usd: null, tokens: 200 });
  expect(mock.getLastRequest().body).toMatchObject({
    model: "small",
    messages: [
      { content: expect.stringMatching(/^Do the work/) },
      {},
      { content: expect.stringContaining("needs a result") },
    ],
  });
});

test("a plain model is priced by the settings, or else by the list", async () => {
  const { run } = await modelBench({ content: '{"result": "done"}' });
  expect((await run({ agent: "priced" })).usage).toEqual({ usd: 0.11, tokens: 100, estimated: true });
  expect((await run({ agent: "listed" })).usage).toEqual({ usd: 0.000325, tokens: 100, estimated: true });
});

test("a slow model is not cut off by the time limit of Node's fetch", async () => {
  const usual = getGlobalDispatcher();
  setGlobalDispatcher(new Agent({ headersTimeout: 1 }));
  onTestFinished(() => setGlobalDispatcher(usual));
  // That limit is checked about once a second.
  const { run, mock } = await modelBench({ content: '{"result": "done"}', after: () => delay(1600) });
  expect((await run()).outcome).toEqual(reportedDone);
  expect(mock.getRequests()).toHaveLength(1);
});

test("a plain model cannot run a step", async () => {
  const { run, mock } = await modelBench();
  expect((await run({ adviser: false })).outcome.error).toContain("only be the Orchestrator or the Proposer");
  expect(mock.getRequests()).toEqual([]);
});

test("a reply that the token limit cut off is no report", async () => {
  const { run } = await modelBench({ content: '{"result": "done"}', finishReason: "length" });
  expect((await run()).outcome.error).toContain("token limit");
});

test("a refused key names the setting, and is not repeated", async () => {
  const { run } = await modelBench({ status: 401, error: { message: "Wrong key sk-secret" } });
  const { error } = (await run()).outcome;
  expect(error).toContain("models.plain.api_key");
  expect(error).not.toContain("sk-secret");
});

test("a rate limit pauses until the time in its header", async () => {
  const { run } = await modelBench({ status: 429, error: { message: "Slow down" } });
  expect((await run()).outcome).toMatchObject({ type: "limited", until: expect.any(Number) });
});
