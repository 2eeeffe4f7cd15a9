import { expect, test } from "vitest";
import { usualLineEnd, withLineEnds } from "./line-ends";

test.each([
  ["a\r\nb\r\n", "a\nb!\nc\n", "a\r\nb!\r\nc\r\n"],
  ["a\nb", "a\n\nb", "a\n\nb"],
  ["a\r\nb\nc\r\nd\r\n", "a\nb\nx\nd\n", "a\r\nb\nx\r\nd\r\n"],
  ["a\r\na\r\n", "a\n", "a\r\n"],
  ["a\r\n", "", ""],
])("%j edited to %j is saved as %j", (before, edited, saved) => {
  expect(withLineEnds(edited, before, usualLineEnd(before))).toBe(saved);
});
