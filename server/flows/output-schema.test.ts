import { expect, test } from "vitest";
import { checkOutput } from "./output-schema.ts";

test("a result that misses its schema hears of every miss", () => {
  const schema = { type: "object", required: ["why"], properties: { verdict: { enum: ["yes", "no"] } } };
  expect(checkOutput(schema, { verdict: "yes", why: "" })).toBeNull();
  expect(checkOutput(schema, { verdict: 1 })).toBe(
    `result must have required property 'why'; result.verdict must be equal to one of the allowed values: ["yes","no"]`,
  );
});

test("schemas may share an id, and may be of draft 7", () => {
  const $schema = "http://json-schema.org/draft-07/schema#";
  expect(checkOutput({ $id: "a", type: "string" }, "x")).toBeNull();
  expect(checkOutput({ $id: "a", type: "number" }, "x")).toBe("result must be number");
  expect(checkOutput({ $schema, items: [{ type: "string" }] }, [1])).toBe("result.0 must be string");
  expect(checkOutput({ $schema, type: "null" }, null)).toBeNull();
});

test("a pattern that would never end fails the check", () => {
  expect(checkOutput({ pattern: "^(a+)+$" }, `${"a".repeat(60)}!`)).toContain("too long");
});
