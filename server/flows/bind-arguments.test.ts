import { expect, test } from "vitest";
import { bindArguments } from "./bind-arguments.ts";
import { parseFlow } from "./parse-flow.ts";

const parse = (argument, step) =>
  parseFlow(`description: D\nargs:\n  n: ${argument}\nsteps:\n  a: ${step}\n`);

test("max_runs and parallel take an argument's value as a flow run starts", () => {
  const { flow } = parse(
    "{ type: int, default: 3 }",
    '{ run: ls, for_each: (1..9), max_runs: "{{ args.n }}", parallel: "{{args.n}}" }',
  );
  expect(flow.steps).toMatchObject([{ max_runs: 3, parallel: 3 }]);
  expect(bindArguments(flow, { n: 7 }).steps).toMatchObject([{ max_runs: 7, parallel: 7 }]);
  expect(() => bindArguments(flow, { n: 0 })).toThrow("n must be at least 1");
  expect(parse("{}", '{ run: ls, max_runs: "4" }').flow.steps).toMatchObject([{ max_runs: 4 }]);
});

test.each([
  ["{}", '{ run: ls, max_runs: "{{ args.n }}" }', "must have type: int"],
  ["{ type: int }", '{ run: ls, max_runs: "{{ args.n }}" }', "must be required, or have a default"],
  ["{ type: int }", '{ run: ls, max_runs: "{{ args.m }}" }', "args.m is not declared"],
  ["{ type: int }", '{ run: ls, max_runs: "{{ args.n | plus: 1 }}" }', "a whole number, or one argument"],
  ["{}", "{ run: ls, max_runs: 0 }", "at least 1"],
  ["{}", "{ run: ls, max_runs: 1.5 }", "a whole number"],
  ["{}", '{ ask: Go?, options: "yes, no" }', "must be a list such as [yes, no]"],
  ["{}", '{ ask: Go?, options: "{{ args.m }}" }', "args.m is not declared"],
  ["{}", '{ prompt: Go, agent: "{{ args.m }}" }', "args.m is not declared"],
])("with n: %s, the step %s is refused", (argument, step, message) => {
  expect(parse(argument, step).errors).toMatchObject([
    { line: 5, message: expect.stringContaining(message) },
  ]);
});
