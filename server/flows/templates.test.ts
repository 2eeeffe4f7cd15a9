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
  ["{% assign l = (1..99999) %}{% for a in l %}{% for b in l %}{% endfor %}{% endfor %}", /too long/],
])("%s is a clear error", (template, message) => {
  expect(() => renderValue(template, scope)).toThrow(message);
});

test("a result of the largest size passes through filters", () => {
  const big = { args: {}, steps: { a: step("x".repeat(limits.result)) } };
  expect(renderText("> {{ steps.a.result | strip | upcase }}", big)).toHaveLength(limits.result + 2);
});
