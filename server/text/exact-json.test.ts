import { expect, test } from "vitest";
import { parseExactJson } from "./exact-json.ts";

test.each([
  "[0, -0, 1.50, 15e-1, 1E+21, 9007199254740992, 0.10000000000000001, 0.30000000000000004, 5e-324, 1.000000000000000000]",
  '{"a": {"a": 1}, "b": [{"a": 1}, {"a": 2}], "c": "a", "d": "\\\\", "e": "\\"a\\": 1e999 }"}',
])("%s is kept", (text) => {
  expect(parseExactJson(text)).toEqual(JSON.parse(text));
});

test.each([
  "9007199254740993",
  "-12345678901234567890",
  "9007199254740993.0",
  "1e999",
  "1e-999",
  "0.1234567890123456789",
])("%s is refused, or kept as text", (number) => {
  const text = `{"a": [1, ${number}], "b": ${number}}`;
  expect(() => parseExactJson(text)).toThrow(`${number} cannot be kept exactly`);
  expect(parseExactJson(text, { numbersAsText: true })).toEqual({ a: [1, number], b: number });
});

test.each(['{"a": 1, "a": 1}', '[{"a": {"b": 1}, "\\u0061" : 2}]'])("%s has a key twice", (text) => {
  expect(() => parseExactJson(text)).toThrow('the key "a" is given twice');
});
