import { expect, test } from "vitest";
import { parseFlowCommand, parseFlowWords } from "./flow-command.ts";

const optional = (type) => ({ type, required: false });
const args = {
  task: { type: "string", required: true },
  deep: optional("bool"),
  n: optional("int"),
  usd: optional("number"),
  data: optional("json"),
};
const flows = [
  { name: "ship", args },
  { name: "ship-all", args: {} },
  { name: "review", args: {} },
];
const parse = (line) => parseFlowCommand(line, flows);

test("a flow is named exactly or by a unique prefix", () => {
  expect(parse("/flow ship").flow).toBe("ship");
  expect(parse("Rev").flow).toBe("review");
  expect(parse("/flow sh").problems).toEqual(['"sh" could be any of ship, ship-all']);
  expect(parse("/flow reveiw").problems).toEqual(['there is no flow named "reveiw"; did you mean "review"?']);
  expect(parse("/flow").problems).toEqual([expect.stringContaining("name a flow")]);
});

test("values take their argument's type", () => {
  expect(parse(`/flow ship task=007 deep n=-3 usd=1.5 data='{"a": [1]}'`)).toEqual({
    flow: "ship",
    args: { task: "007", deep: true, n: -3, usd: 1.5, data: { a: [1] } },
    problems: [],
    missing: [],
  });
  const deep = (text) => parse(`ship deep=${text}`).args.deep;
  expect(["true", "Yes", "y", "ON", "1"].map(deep)).toEqual(Array(5).fill(true));
  expect(["False", "no", "n", "off", "0"].map(deep)).toEqual(Array(5).fill(false));
});

test.each([
  ['task="a b=c"', "a b=c"],
  ["task='$(x) `y` \"z\"'", '$(x) `y` "z"'],
  ["task=a\\ b", "a b"],
  ["task=", ""],
  ["task=#12", "#12"],
  ['task="one\ntwo"', "one\ntwo"],
  ["task=“don’t stop”\u00a0deep", "don’t stop"],
  ["task=‘it’s ok’ deep", "it’s ok"],
  ["task=„so it's“", "so it's"],
  ["task=“”", ""],
  ['task="say “hi” now"', "say “hi” now"],
  ["task=don’t", "don’t"],
])("%s is quoted as a shell or a phone does", (pair, task) => {
  expect(parse(`/flow ship ${pair}`)).toMatchObject({ args: { task }, problems: [] });
});

test.each(['task="a b', "task=“a b", 'task=“a "b', "task=don't"])("%s has an open quote", (pair) => {
  expect(parse(`ship ${pair}`).problems).toEqual([expect.stringContaining("quote is not closed")]);
});

test("all problems come together, and what is missing is told apart", () => {
  expect(parse("ship n=1.5 usd= deep=maybe deep data={a} stray tsak=x")).toMatchObject({
    missing: ["task"],
    problems: [
      "deep is given twice",
      expect.stringContaining("data must be JSON"),
      expect.stringContaining('"stray" is not key=value'),
      'unknown argument "tsak"; did you mean "task"?',
      'deep must be true or false, but is the text "maybe"',
      'n must be a whole number, but is the text "1.5"',
      'usd must be a number, but is the text ""',
    ],
  });
});

test("words that a shell has split are taken as they are", () => {
  expect(parseFlowWords(["ship", 'task="a" “b” \\'], flows).args).toEqual({ task: '"a" “b” \\' });
});
