import { expect, test } from "vitest";
import { startServer } from "../../test/server.ts";
import { readLeadUp } from "./lead-up.ts";

test("an ask step is led up to by the last agent's result and the commands after it", async () => {
  const steps = {
    before: { run: "true" },
    implement: { prompt: "Build it" },
    lint: { run: "exit 1" },
    test: { run: "true" },
    review: { ask: "Ship it?" },
  };
  const server = await startServer({
    flows: { ship: { steps } },
    script: [{ do: [{ report: { result: "Built." } }] }],
  });
  const id = await server.start("ship");
  await server.waitAt(id, { cause: "failed" });
  expect(await readLeadUp(server.app, id)).toBeNull();

  await server.act(id, "go-to", { step: "test" });
  await server.waitAt(id, { cause: "question" });
  expect(await readLeadUp(server.app, id)).toEqual({
    step: "implement",
    text: "Built.",
    commands: [
      { step: "lint", passed: false },
      { step: "test", passed: true },
    ],
  });
});

test("an agent's question is led up to by what it wrote, without its report", async () => {
  const example = '\n```json\n{"b": 1}\n```\nIt is shorter.';
  const server = await startServer({
    flows: { work: { steps: { work: { prompt: "Choose" } } } },
    script: [
      {
        do: [
          { say: "There are A " },
          { say: `and B:${example}` },
          { report: { question: "Which of these?" } },
        ],
      },
    ],
  });
  const id = await server.start("work");
  await server.waitAt(id, { cause: "question" });
  expect(await readLeadUp(server.app, id)).toEqual({
    step: "work",
    text: `There are A and B:${example}`,
    commands: [],
  });
});
