import { expect, test } from "vitest";
import { failedGates } from "./gates.ts";

test("each gate that the result fails gives one sentence", () => {
  const gates = [
    { contains: "Risk" },
    { matches: "^# " },
    { min_words: 3, max_words: 4 },
    { command: "false" },
  ];
  expect(failedGates(gates, "# Risk is\nlow")).toEqual([]);
  expect(failedGates(gates, " risk ")).toEqual([
    'The result must contain "Risk".',
    "The result must match /^# /.",
    "The result must have at least 3 words, but has 1.",
  ]);
  expect(failedGates([{ max_words: 1 }], "a b")).toEqual([
    "The result must have at most 1 words, but has 2.",
  ]);
});

test("a result that is not text is checked as JSON", () => {
  expect(failedGates([{ contains: '"ok":true' }], { ok: true })).toEqual([]);
});

test("a regular expression that would never end fails its gate", () => {
  expect(failedGates([{ matches: "^(a+)+$" }], `${"a".repeat(60)}!`)).toEqual([
    expect.stringContaining("too long"),
  ]);
});
