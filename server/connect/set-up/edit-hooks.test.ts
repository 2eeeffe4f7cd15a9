import * as fc from "fast-check";
import { parse } from "jsonc-parser";
import { expect, test } from "vitest";
import { setHooks } from "./edit-hooks.ts";

const wanted = {
  Stop: { type: "command", command: "ours wait" },
  Start: { type: "command", command: "ours" },
};
const theirs = { hooks: [{ type: "command", command: "say done" }] };
const add = (text, created = []) => setHooks({ text, created }, "ours", wanted);
const take = (settings) => setHooks(settings, "ours", {}).text;

function expectRoundTrip(text) {
  const added = add(text);
  const errors = [];
  const before = parse(text.replace("\uFEFF", ""));
  const after = parse(added.text.replace("\uFEFF", ""), errors);
  expect(errors).toEqual([]);
  const ours = Object.entries(wanted).map(([event, hook]) => [
    event,
    [...(before.hooks?.[event] ?? []), { hooks: [hook] }],
  ]);
  expect(after).toEqual({ ...before, hooks: { ...before.hooks, ...Object.fromEntries(ours) } });
  expect(add(added.text, added.created)).toEqual(added);
  expect(take(added)).toBe(text);
}

test.for([
  "{}\n",
  '{"model":"opus"}',
  '{ "hooks": {} }',
  '\uFEFF{\r\n\t"model": "opus"\r\n}\r\n',
  '// Mine\n{\n  "model": "opus" // the best, }\n  /* "theme": "dark" */\n}\n',
  "{\n  // Nothing yet\n}\n",
  `{\n  "hooks": {\n    "Stop": [\n      ${JSON.stringify(theirs)} // mine\n    ],\n    "Start": []\n  },\n  "n": 1.0\n}`,
  `{"hooks": {"Stop": []}, "hooks": {"Stop": [${JSON.stringify(theirs)}]}}`,
])("adding hooks to %j and removing them leaves every character", expectRoundTrip);

test("so it does in any settings, however they are indented", () => {
  const hooks = fc.dictionary(
    fc.constantFrom("Stop", "Start", "Other"),
    fc.array(fc.constant(theirs), { maxLength: 2 }),
  );
  const settings = fc.record({ first: fc.string(), hooks, last: fc.array(fc.nat()) }, { requiredKeys: [] });
  fc.assert(
    fc.property(settings, fc.constantFrom(0, 2, 4, "\t"), (value, indent) =>
      expectRoundTrip(JSON.stringify(value, null, indent)),
    ),
    { seed: 1, numRuns: 100 },
  );
});

test("new hooks are indented like the rest", () => {
  const { text } = add('{\n    "model": "opus"\n}\n');
  expect(text).toBe(`${JSON.stringify(JSON.parse(text), null, 4)}\n`);
});

test("what the user added since stays, even beside our own hook", () => {
  const added = add(undefined);
  expect(take(added)).toBeUndefined();
  const edited = JSON.parse(added.text);
  edited.hooks.Stop.push(theirs);
  edited.hooks.Start[0].hooks.push(...theirs.hooks);
  const text = JSON.stringify(edited, null, 2);
  expect(add(text).text).toBe(text);
  expect(JSON.parse(take({ ...added, text }))).toEqual({ hooks: { Stop: [theirs], Start: [theirs] } });
});

test("an older hook of ours is replaced", () => {
  const older = setHooks({ text: undefined, created: [] }, "ours", {
    Gone: { command: "ours" },
    Stop: { command: "ours" },
  });
  expect(JSON.parse(add(older.text, older.created).text)).toEqual(JSON.parse(add(undefined).text));
});

test.for([
  ['{\n  "a": 1,\n}', "line 3: property name expected"],
  ['{\n  "a": 1\n  "b": 2\n}', "line 3: comma expected"],
  ["[]", "it must hold an object"],
  ['{"hooks": []}', '"hooks" must be an object'],
  ['{"hooks": {"Stop": {}}}', '"hooks.Stop" must be a list'],
])("%j is refused", ([text, message]) => {
  expect(() => add(text)).toThrow(message);
});
