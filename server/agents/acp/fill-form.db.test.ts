import { expect, test } from "vitest";
import { spawnServer, startServer } from "../../../test/server.ts";
import { replayHistory } from "../../engine/replay.ts";
import { readHistory } from "../../store/read-flow-runs.ts";

const done = { report: { result: "done" } };
const flows = { build: { steps: { build: { prompt: "Build", max_runs: 1 } } } };
const form = (properties) => ({
  form: { message: "Set it up", requestedSchema: { type: "object", properties } },
});
const colour = {
  type: "string",
  title: "Colour",
  oneOf: [
    { const: "t", title: "Teal" },
    { const: "r", title: "Red" },
  ],
};

test("each question of an agent's form is a card, and the answers go back into the same turn", async () => {
  const properties = {
    colour,
    size: { type: "string", enum: ["S", "L"] },
    size_custom: { type: "string" },
    count: { type: "integer", maximum: 5 },
    sides: { type: "array", items: { type: "string", enum: ["Left", "Right", "Top"] } },
    sure: { type: "boolean" },
  };
  const secret = { key: { type: "string", _meta: { codex: { isSecret: true } } } };
  const server = await startServer({ flows, script: [{ do: [form(properties), form(secret), done] }] });
  const id = await server.start("build");
  for (const [words, card, answer] of [
    ["(1 of 5)", { options: ["Teal", "Red"], strict: true }, "Teal"],
    ["(2 of 5)", { options: ["S", "L"], strict: false }, "Huge"],
    ["up to 5", { options: null }, "9"],
    ["does not fit", {}, "3"],
    ["several", {}, "left, Top"],
    ["(5 of 5)", { options: ["Yes", "No"] }, "No"],
  ]) {
    await server.waitAt(id, { cause: "question", question: expect.stringContaining(words), ...card });
    await server.act(id, "answer", { answer });
  }
  await server.until(id, { status: "done", steps: { build: { runs: 1 } } });
  expect(server.agent.prompts()).toHaveLength(1);
  expect(server.agent.seen("form").map(({ reply }) => reply)).toEqual([
    {
      action: "accept",
      content: { colour: "t", size_custom: "Huge", count: 3, sides: ["Left", "Top"], sure: false },
    },
    { action: "decline" },
  ]);
  const history = await readHistory(server.app.db.prisma, id);
  const { events } = replayHistory((await server.app.flowRuns.head(id)).flow, history);
  expect(JSON.parse(JSON.stringify(events))).toEqual(history);
});

test("a form's card outlives its agent, which then gets the answer in its conversation", async () => {
  const script = [
    { when: ["Colour", "## Answer\n\nRed", "A dark one"], do: [done] },
    { do: [form({ colour })] },
  ];
  const server = await spawnServer({ flows, script });
  const id = await server.start("build");
  const { wait_id } = await server.waitAt(id);
  await server.kill();
  await server.restart();
  await server.api(`/flow-runs/${id}/answer`, { wait_id, answer: "Red", note: "A dark one" });
  await server.until(id, { status: "done", steps: { build: { runs: 1 } } });
  expect(server.agent.seen("session")).toMatchObject([{ how: "new" }, { how: "resume" }]);
});
