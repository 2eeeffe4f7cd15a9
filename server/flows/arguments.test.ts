import { expect, test } from "vitest";
import { checkArguments } from "./arguments.ts";

const optional = (type) => ({ type, required: false });
const flow = {
  args: {
    task: { type: "string", required: true },
    rounds: { type: "int", required: false, default: 3 },
    deep: optional("bool"),
    data: optional("json"),
    constructor: optional("number"),
  },
};

test("defaults fill what is absent or null", () => {
  expect(checkArguments(flow, { task: "", rounds: null, data: null })).toEqual({
    task: "",
    rounds: 3,
    data: null,
  });
  expect(checkArguments({ args: {} }, undefined)).toEqual({});
});

test("nothing is coerced, and all problems come together", () => {
  const message = [
    'unknown argument "tsak"; did you mean "task"?',
    "task is required",
    'rounds must be a whole number, but is the text "3"',
    "deep must be true or false, but is 1",
  ].join("\n");
  expect(() => checkArguments(flow, { tsak: "x", rounds: "3", deep: 1 })).toThrow(
    expect.objectContaining({ code: "invalid", message }),
  );
  expect(() => checkArguments(flow, [])).toThrow("must be a map");
});

test("one argument may have 16 KB, and all together 64 KB", () => {
  const tooLarge = expect.objectContaining({ code: "too_large" });
  const full = "é".repeat(8192);
  const each = (names, value) => Object.fromEntries([...names].map((name) => [name, value]));
  const five = { args: each("abcde", optional("string")) };
  expect(checkArguments(five, each("abcd", full))).toEqual(each("abcd", full));
  expect(() => checkArguments(five, { a: `${full}x` })).toThrow(tooLarge);
  expect(() => checkArguments(five, each("abcde", full))).toThrow(tooLarge);
});
