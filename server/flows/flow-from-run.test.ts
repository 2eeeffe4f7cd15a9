import { expect, test } from "vitest";
import { flowFromRun } from "./flow-from-run.ts";
import { parseFlow } from "./parse-flow.ts";
import { renderText } from "./templates.ts";

const steps = "steps:\n  a: { run: ls } # kept\n";

test.each([
  `description: D\nargs:\n  task: { required: true }\n  n:\n    type: int\n# about the steps\n${steps}`,
  `description: D\nargs: { task: { required: true }, n: { type: int } }\n${steps}`,
  `${steps}description: D\r\nargs:\r\n  task:\r\n  n: { type: int }`,
  '{"description": "D", "args": {"task": {}, "n": {"type": "int"}}, "steps": {"a": {"run": "ls"}}} # kept',
])("a flow run's arguments become the defaults of %j", (source) => {
  const task = "007\n  two: lines\n";
  const made = flowFromRun({ name: "ship", source, args: { task } });
  expect(made).toMatchObject({ name: "ship-copy", source: expect.stringContaining("# kept") });
  expect(parseFlow(made.source).flow.args).toEqual({
    task: { type: "string", required: false, default: task },
    n: { type: "int", required: false },
  });
});

test("a one-off task becomes a flow that sends the same prompt", () => {
  const prompt = "Fix the {{ title }} tag\nand {%{{{ this";
  const made = flowFromRun({ name: "task", source: "", args: { prompt, agent: "codex" } });
  const [step] = parseFlow(made.source).flow.steps;
  expect([made.name, step.agent, renderText(step.prompt, {})]).toEqual([
    "fix-the-title-tag",
    "codex",
    prompt,
  ]);
});
