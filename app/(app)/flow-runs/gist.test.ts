import { expect, test } from "vitest";
import { gistOf } from "./gist";

test.each([
  ["run", "> test\n\x1b[32m12 passed\x1b[0m\n\n", "12 passed"],
  ["set", { message: "**as it is**" }, '{"message":"**as it is**"}'],
  ["prompt", null, ""],
])("the gist of a %s step's result is what says most", (kind, result, gist) => {
  expect(gistOf(result, kind)).toBe(gist);
});
