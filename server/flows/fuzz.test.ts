import * as fc from "fast-check";
import { expect, test } from "vitest";
import { checkArguments } from "./arguments.ts";
import { parseFlowCommand } from "./flow-command.ts";
import { parseFlow } from "./parse-flow.ts";

const numRuns = Number(process.env.FUZZ_RUNS ?? 1000);
const options = { numRuns, seed: Number(process.env.FUZZ_SEED ?? 1) };
const timeout = 60_000 + numRuns * 20;

const sample = `description: d
args:
  task: {type: string, required: true}
  n: {type: int, default: 3}
budget: {usd: 1}
steps:
  a: &first
    prompt: |
      {{ args.task | upcase }} {% if steps.b.error and args.n > 1 %}{{ steps.b.error }}{% endif %}
      {% for x in (1..args.n) limit: 2 %}{% case x %}{% when 1 %}{% assign y = x %}{% endcase %}{% endfor %}
    session_rules: [{agent: c, operation: set, options: {k: v}}]
    gates: [{matches: "a+"}, {min_words: 1}]
  b:
    run: npm test
    env: {A: "{{ item['k'] }}"}
    for_each: steps.a.result
    output: {type: object, properties: {k: {enum: [1]}}}
    timeout: 90s
    next:
      - {when: '(steps.b.result | size) == 1', to: a}
      - to: end
  c: {uses: pull_request, with: {title: t}}
  d: {set: {k: [1, "{{ args.n }}"]}}
`;

const pieces = `{{ }} {% %} { } [ ] ( ) : - , ? | > # " ' \\ . .. = == ! !!binary !!set & *first &first <<: --- % null ~ true 0
  1e999 .nan __proto__ constructor steps args item end ask: next: $ref: and not “ ” ‘ ’ /flow task= n= deep data=`;
const piece = fc.oneof(
  { weight: 6, arbitrary: fc.constantFrom(...pieces.split(/\s+/), " ", "\n", "\n  ", "\t", "\r", "") },
  fc.string({ unit: "binary", maxLength: 4 }),
);
const place = fc.noBias(fc.nat(sample.length));

const edited = fc
  .array(fc.tuple(place, fc.nat(8), piece), { minLength: 1, maxLength: 3 })
  .map((edits) =>
    edits.reduce((text, [at, cut, put]) => text.slice(0, at) + put + text.slice(at + cut), sample),
  );
const values = [...sample.matchAll(/(?<=: )(\w+|\{[^{}]*\}|\[.*\])/g)];
const retyped = fc
  .tuple(fc.constantFrom(...values), fc.json({ maxDepth: 2 }))
  .map(([old, json]) => sample.slice(0, old.index) + json + sample.slice(old.index + old[0].length));
const noise = fc.array(piece, { maxLength: 20, size: "max" }).map((parts) => parts.join(""));

function expectClear(message) {
  expect(message).toMatch(/^.{8,2000}$/);
  expect(message).not.toMatch(
    /Cannot read|is not a function|is not iterable|Invalid input|\[object |call stack/,
  );
}

test("any text gives a flow that is plain JSON, or clear errors inside the file", { timeout }, async () => {
  expect(parseFlow(sample).errors).toEqual([]);
  const property = fc.property(fc.oneof(edited, edited, retyped, noise), (source) => {
    const { flow, errors, warnings } = parseFlow(source);
    const lines = source.split(/\r\n|\r|\n/);
    expect(flow === null).toBe(errors.length > 0);
    expect(JSON.parse(JSON.stringify(flow))).toEqual(flow);
    for (const { line, column, message } of [...errors, ...warnings]) {
      expectClear(message);
      expect(column).toBeGreaterThan(0);
      expect(column).toBeLessThanOrEqual(lines[line - 1].length + 1);
    }
  });
  await fc.assert(property, options);
});

test("any /flow line gives arguments that the API takes, or clear problems", { timeout }, async () => {
  const optional = (type) => ({ type, required: false });
  const args = {
    task: optional("string"),
    n: optional("int"),
    deep: optional("bool"),
    data: optional("json"),
  };
  const property = fc.property(fc.constantFrom("", "/flow ship ", "sh task="), noise, (start, rest) => {
    const command = parseFlowCommand(start + rest, [{ name: "ship", args }]);
    for (const problem of command.problems) expectClear(problem);
    if (command.problems.length > 0) return;
    expect(command.flow).toBe("ship");
    expect(checkArguments({ args }, command.args)).toEqual(command.args);
  });
  await fc.assert(property, options);
});
