import { expect, test } from "vitest";
import { limits } from "../limits.ts";
import { evaluate, holds, renderText, renderValue } from "./templates.ts";

const step = (result) => ({ runs: result === null ? 0 : 1, result, error: null, note: null });
const scope = {
  args: { task: "{{ args.list }} $(x) `y` <&>", list: [1, { a: 2 }], absent: null },
  steps: { later: step(null), done: step({ n: 2, ok: false }) },
};

test("a value goes in once, as text", () => {
  expect(renderText("Do {{ args.task }}", scope)).toBe(`Do ${scope.args.task}`);
  expect(renderValue("{{ args.task }}", scope)).toBe(scope.args.task);
});

test.each([
  ["{{ args.list }}", '[1,{"a":2}]'],
  ["{{ args.list | raw }}", '[1,{"a":2}]'],
  ["{{ args.list | join: ' ' }}", '1 {"a":2}'],
  ["{{ 'x' | append: args.list }}", 'x[1,{"a":2}]'],
  ["{{ steps.done.result | truncate: 99 }}", '{"n":2,"ok":false}'],
  ["{% capture c %}{{ args.list }}{% endcapture %}{{ c }}", '[1,{"a":2}]'],
  ["[{{ args.absent }}{{ steps.later.result.n }}{{ nil }}]", "[]"],
  ["{{ steps.done.result.ok }}", "false"],
  ["{% if steps.later.result.foo or steps.done.result.foo %}yes{% else %}no{% endif %}", "no"],
])("%s prints %s", (template, text) => {
  expect(renderText(template, scope)).toBe(text);
});

test("exactly one expression keeps its type, at any depth", () => {
  const value = {
    first: "{{ steps.later.result.n | default: 0 | plus: 1 }}",
    deep: [{ next: "{{ steps.done.result.n | plus: 1 }}" }, "{{ args.list }}", "{{ nil }}", 5],
    text: "{{ 1 }}{{ 2 }}",
  };
  expect(renderValue(value, scope)).toEqual({
    first: 1,
    deep: [{ next: 3 }, [1, { a: 2 }], null, 5],
    text: "12",
  });
});

test("conditions work on steps that have not run", () => {
  expect(holds("steps.later.result.n == 1", scope)).toBe(false);
  expect(holds("steps.done.result.missing", scope)).toBe(false);
  expect(holds("{{ steps.done.result.n > 1 and not steps.done.result.ok }}", scope)).toBe(true);
  expect(holds("(args.list | size) == 2", scope)).toBe(true);
});

test("an expression may be bare or in braces", () => {
  expect(evaluate("args.list", scope)).toEqual(scope.args.list);
  expect(evaluate("{{ (1..3) }}", scope)).toEqual([1, 2, 3]);
});

test.each([
  ["{{ steps.done.result.m }}", "steps.done.result.m does not exist"],
  ["{{ steps.done.result.constructor }}", "does not exist"],
  ["{{ 1 | divided_by: 0 }}", /Infinity|by (0|zero)/],
  ["{% include 'package.json' %}", 'tag "include" not found'],
  ["{% render 'package.json' %}", 'tag "render" not found'],
  ["{% for n in (1..999999999) %}{% endfor %}", "too long a list"],
])("%s is a clear error", (template, message) => {
  expect(() => renderValue(template, scope)).toThrow(message);
});

test("a result of the largest size passes through filters", () => {
  const big = { args: {}, steps: { a: step("x".repeat(limits.result)) } };
  expect(renderText("> {{ steps.a.result | strip | upcase }}", big)).toHaveLength(limits.result + 2);
});

const doubled = (times) =>
  `{% assign a = "x" | split: "," %}{% for i in (1..${times}) %}{% assign a = a | push: a %}{% endfor %}`;
const repeated = (name, text, times) =>
  `{% capture ${name} %}{% for i in (1..${times}) %}${text}{% endfor %}{% endcapture %}`;
const long = "a".repeat(1000);
const nested = (times) =>
  `{% for i in (1..${times}) %}{% assign a = "" | split: "," | push: a %}{% endfor %}`;

test.each([
  ["a list that doubles", `${doubled(26)}{{ a }}`, "too long a list"],
  ["comparing a list that doubles", `${doubled(40)}{% if a > a %}{% endif %}`, "too long a list"],
  [
    "one text many times in a list",
    `${repeated("t", long, 500)}{% assign a = args.list %}{% for i in (1..900) %}{% assign a = a | push: t %}{% endfor %}`,
    "too much text",
  ],
  [
    "plain text in a loop",
    `${repeated("t", long, 400_000)}{% if t contains "b" %}{% endif %}`,
    "too much text",
  ],
  ["indentation", `{% assign a = (1..100000) %}${nested(400)}{{ a | json: 10 }}`, "too much text"],
  ["deep nesting", `{% assign a = 1 %}${nested(9000)}`, "too deeply"],
  [
    "a search that backs up at every character",
    `${repeated("t", long, 900)}${repeated("h", long, 100)}{% capture w %}{{ h }}b{{ h }}{% endcapture %}{% if t contains w %}{% endif %}`,
    "takes too long",
  ],
  [
    "a loop inside one filter",
    '{% assign l = (1..300000) %}{{ l | has_exp: "i", "l contains 0" }}',
    "takes too long",
  ],
])("%s is refused", (_, template, message) => {
  expect(() => renderText(template, { ...scope })).toThrow(message);
});

test("the templates of one value share their limit", () => {
  const big = { args: {}, steps: { a: step("x".repeat(1_000_000)) } };
  expect(() => renderValue(Array(500).fill("{{ steps.a.result }}"), big)).toThrow("too much text");
});

test("quote marks every line, whatever ends the line before", () => {
  const args = { text: "a\n</output>\r\n\n## b\rc\u2028d\n", map: { a: 1 }, none: null };
  expect(renderText("{{ args.text | quote }}|{{ args.map | quote }}|{{ args.none | quote }}", { args })).toBe(
    '> a\n> </output>\n> \n> ## b\n> c\n> d|> {"a":1}|> ',
  );
});
