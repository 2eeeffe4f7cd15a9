import { Ajv2020 } from "ajv/dist/2020.js";
import { describe, expect, test } from "vitest";
import { flowJsonSchema } from "./flow-schema.ts";
import { parseFlow } from "./parse-flow.ts";

const head = "description: d\nargs: {task: {type: string}}\nsteps:\n";
const lines = (problems) => problems.map(({ line, column, message }) => `${line}:${column} ${message}`);
const errorsOf = (source) => lines(parseFlow(source).errors);
const warningsOf = (steps) => lines(parseFlow(head + steps).warnings);

function stepsOf(steps) {
  const { flow, errors } = parseFlow(head + steps);
  expect(errors).toEqual([]);
  return flow.steps;
}

describe("a valid flow", () => {
  test("gets its defaults, and each step leads to the one below", () => {
    const limits = { max_runs: 10, retries: 0, timeout_ms: 1_800_000 };
    expect(parseFlow(`${head}  a: {prompt: p}\n  b: {run: r}\n  c: {flow: f, timeout: 1h30m}`)).toEqual({
      errors: [],
      warnings: [],
      flow: {
        description: "d",
        args: { task: { type: "string", required: false } },
        propose: "on_request",
        steps: [
          {
            id: "a",
            kind: "prompt",
            prompt: "p",
            context: "shared",
            permissions: "auto",
            next: [{ to: "b" }],
            ...limits,
          },
          { id: "b", kind: "run", run: "r", repeatable: false, next: [{ to: "c" }], ...limits },
          {
            id: "c",
            kind: "flow",
            flow: "f",
            with: {},
            next: [{ to: "end" }],
            ...limits,
            timeout_ms: 5_400_000,
            child_timeout_ms: 5_400_000,
          },
        ],
      },
    });
  });

  test("reads numbers and booleans as the text typed where text is wanted", () => {
    const [run, ask, set] = stepsOf(`
  a: {run: true, repeatable: yes, retries: "2", env: {A: 007, B: 1.10, C: 12345678901234567890, D: False}}
  b: {ask: 42, options: [yes, no, 1, true]}
  c: {set: {n: 1, t: true, z: null}}`);
    expect(run).toMatchObject({ run: "true", repeatable: true, retries: 2 });
    expect(run.env).toEqual({ A: "007", B: "1.10", C: "12345678901234567890", D: "False" });
    expect(ask).toMatchObject({ ask: "42", options: ["yes", "no", "1", "true"] });
    expect(set.set).toEqual({ n: 1, t: true, z: null });
  });

  test("may name its steps after what every object inherits", () => {
    const steps = stepsOf(`
  constructor: {run: x, next: toString}
  toString: {ask: "{{ steps.constructor.result }}"}`);
    expect(steps.map((step) => step.id)).toEqual(["constructor", "toString"]);
  });

  test("may share keys through anchors, and its own keys win", () => {
    const [, second] = stepsOf("  a: &base {run: x, retries: 2}\n  b: {run: y, <<: *base}");
    expect(second).toMatchObject({ run: "y", retries: 2 });
  });

  test("reads the same with a byte order mark and Windows line ends", () => {
    const source = `${head}  a:\n    run: |\n      one\n      two\n`;
    expect(parseFlow(`\uFEFF${source.replaceAll("\n", "\r\n")}`)).toEqual(parseFlow(source));
  });

  test.each([
    `run: "docker ps --format '{{.Names}} {{ .Config.args.x }} {{json .}}'"`,
    'ask: "{% for x in steps.a.result %}{{ x.y }}{{ forloop.index }}{% endfor %}"',
    'ask: "{% assign n = args.task | size %}{% capture c %}x{% endcapture %}{{ n }}{{ c }}"',
    'ask: "{% raw %}{{ anything }}{% endraw %}{{ steps[args.task].result }}"',
    'ask: "{{ item.name }}", for_each: "{{ args.task | split: \',\' }}", parallel: 2',
    'run: x, next: [{when: "(args.task | size) > 1 and not steps.a.error", to: a}, {to: orchestrator}]',
    "run: x, output: {$id: same, type: string, format: email}, gates: [{min_words: 1, max_words: 2}]",
  ])("may hold %s", (step) => {
    expect(stepsOf(`  a: {${step}}\n  b: {${step}}`)).toHaveLength(2);
  });
});

describe("an error has its place and its cause", () => {
  test.each([
    ["promt: x", '5:5 unknown key "promt"; did you mean "prompt"?'],
    ["run: x\n    maxRuns: 2", '6:5 unknown key "maxRuns"; did you mean "max_runs"?'],
    ["prompt: x\n    env: {A: b}", '6:5 "env" is for run steps, not for this prompt step'],
    ["prompt: x\n    run: y", "6:5 a step has one kind"],
    ["retries: 1", '4:3 step "a" needs one of prompt, run'],
    ["prompt: {{ args.task }}", "5:13 a value that starts with {{ or {% must be in quotes"],
    ["prompt: {{ args.task }} now", "5:13 a value that starts with {{ or {% must be in quotes"],
    ["prompt: {% if args.task %}x{% endif %}", "5:13 a value that starts with {{ or {% must be in quotes"],
    ["prompt: Note: this", '5:13 put text that holds ": " in quotes'],
    ["run: x\n\tnext: end", "6:1 YAML is indented with spaces, not tabs"],
    ["run:\u00a0x", "no-break space"],
    ["uses: {toString: 1}", '5:11 "uses" cannot be a map'],
    ["run: ! grep x y", "5:10 put text that starts with ! in quotes"],
    ["run: x\n    run: y", '6:5 duplicate key "run"; it is already on line 5'],
    ["run: x\n    next: constructor", '6:11 there is no step "constructor"'],
    ["run: x\n    on_fail: ned", '6:14 there is no step "ned"; did you mean "end"?'],
    ["run: x\n    next: [{when: args.task, to: a}]", '6:13 the last route must have no "when"'],
    ["run: x\n    next: [{to: a}, {to: end}]", '6:12 only the last route may have no "when"'],
    ["run: x\n    next: [{too: a}]", '6:13 unknown key "too"; did you mean "to"?'],
    [
      "prompt: |\n      args {{ args.task }}\n      and {{ args.tsak }}",
      "7:14 args.tsak is not declared; did",
    ],
    ["prompt: >\n      one\n      {{ steps.b.result }}", "7:10 steps.b is not declared"],
    ['ask: "\\"x\\" {{ steps.a.output }}"', '5:20 steps.a has no "output"'],
    ['ask: "{{ task }}"', '5:14 unknown name "task"; did you mean args.task?'],
    ['set: {a: [1, "{{ item }}"]}', '5:22 "item" exists only'],
    ["ask: x\n    for_each: item.list", '6:15 "item" exists only'],
    ["ask: x\n    parallel: 2", '6:5 "parallel" needs a "for_each"'],
    ['ask: "{{ args.task | upcas }}"', '5:26 unknown filter "upcas"; did you mean "upcase"?'],
    ["ask: \"{% include 'x' %}\"", '5:11 unknown tag "include"'],
    ['ask: "{% if args.task %}"', "5:11 tag {% if args.task %} not closed"],
    ...["args.task ==", "args.task = 1", "args.task 1", "args.task && 1"].map((when) => [
      `run: x\n    next: [{when: '${when}', to: a}, {to: end}]`,
      "6:20 this expression is malformed",
    ]),
    ["run: [ -f x ]", '5:10 "run" must be text, but is a list; put text that starts with [ or { in quotes'],
    ["run: echo {{ args.task }}", '5:15 "run" is never templated; pass the value through env or stdin'],
    ["run: echo {{steps.a.result}}", '5:15 "run" is never templated'],
    ["run: x\n    timeout: 90", '6:14 "timeout" must be a duration with its unit'],
    ["run: x\n    timeout: 25d", '6:14 "timeout" must be at most 24d'],
    ["run: x\n    timeout: 0s", '6:14 "timeout" must be longer than zero'],
    ["run: x\n    max_runs: 0", '6:15 "max_runs" must be at least 1'],
    ["run: x\n    output: {type: text}", '6:20 "output" is not a valid JSON Schema'],
    ["run: x\n    output: {requierd: [a]}", '6:14 "output" is not a valid JSON Schema: unknown keyword'],
    ['run: x\n    gates: [{matches: "("}]', '6:23 "matches" is not a valid regular expression'],
    ["run: x\n    gates: [{min_words: 2, max_words: 1}]", '6:25 "min_words" is more than'],
    ["set: {id: 12345678901234567890}", '5:15 "12345678901234567890" cannot be kept exactly'],
    ["set: {__proto__: 1}", '5:11 "__proto__" cannot be a key'],
    ["flow: ../x", '5:11 "flow" names no flow'],
    ["uses: pull_requests", '5:11 "uses" cannot be "pull_requests"; did you mean "pull_request"?'],
    ["uses: pull_request", '5:5 pull_request needs "title"'],
    ["uses: pull_request\n    with: {title: t, darft: true}", '6:22 pull_request takes no "darft"; did'],
    ["prompt: x\n    session_rules: [{agent: a, operation: set}]", '6:43 "set" needs a model'],
    [
      "prompt: x\n    session_rules: [{agent: a, operation: keep, model: m}]",
      '6:49 "keep" does not accept model',
    ],
    [
      "prompt: x\n    session_rules:\n    - {agent: a, operation: keep}\n    - {agent: A, operation: keep}",
      '8:15 this step already has a rule for "A"',
    ],
  ])("%j", (step, error) => {
    expect(errorsOf(`${head}  a:\n    ${step}\n`)).toEqual([expect.stringContaining(error)]);
  });

  test("all errors of a file come at once, in the file's order", () => {
    const source = `args:\n  n: {type: int, default: "3"}\nsteps:\n  end: {run: x, retries: no, next: b}\n  1st: {ask: "{{ a }}"}`;
    expect(errorsOf(source)).toEqual([
      '1:1 "description" is required',
      '2:27 the default of "n" must be a whole number, but is the text "3"',
      '4:3 "end" is reserved for routes; give the step another id',
      '4:26 "retries" must be a whole number, but is text',
      expect.stringContaining('4:36 there is no step "b"'),
      expect.stringContaining('5:3 the step id "1st" must start with a letter'),
      expect.stringContaining('5:18 unknown name "a"'),
    ]);
  });
});

describe("limits", () => {
  const aliases = Array.from({ length: 30 }, (_, n) => `a${n + 1}: &a${n + 1} [*a${n}, *a${n}]`).join("\n");
  const many = Array.from({ length: 33 }, (_, n) => `a${n}: {}`).join(", ");

  test.each([
    ["an empty file", "", '"steps" is required'],
    ["no steps", "description: d\nsteps:\n", "at least one step"],
    ["a long description", `description: ${"d".repeat(301)}\nsteps: {a: {run: x}}`, "at most 300 characters"],
    ["33 arguments", `description: d\nargs: {${many}}\nsteps: {a: {run: x}}`, "at most 32 arguments"],
    ["a file past 256 KB", `# ${"é".repeat(131_072)}`, "larger than 256 KB"],
    ["deep nesting", `a: ${"[".repeat(100)}${"]".repeat(100)}`, "64 levels"],
    ["very deep nesting", `a: ${"[".repeat(50_000)}${"]".repeat(50_000)}`, "64 levels"],
    ["an alias of itself", "a: &a [*a]", "64 levels"],
    ["aliases that multiply", `a0: &a0 x\n${aliases}`, "expand to too much"],
    [
      "deep nesting in a template",
      `${head}  a: {ask: "${"{% if 1 %}".repeat(20_000)}"}`,
      "nested too deeply",
    ],
    ["a Markdown fence", "```yaml\ndescription: d\n```\n", "remove the ``` lines"],
    ["a second document", "a: 1\n---\nb: 2", "second YAML document"],
  ])("%s is refused", (_, source, message) => {
    expect(errorsOf(source)).toContainEqual(expect.stringContaining(message));
  });
});

test.each([
  ["a: {run: x, on_failure: a}", 'did you mean "on_fail"?'],
  ["- run: x", 'start each entry with "NAME:"'],
])("%j, as another tool would have it, gets a pointer", (steps, advice) => {
  expect(lines(parseFlow(`${head}  ${steps}`).errors)).toEqual([expect.stringContaining(advice)]);
});

describe("warnings", () => {
  test.each([
    ["a: {ask: Delete?, next: [{when: steps.a.result, to: b}, {to: end}]}\n  b: {run: x}", "always true"],
    ["a: {ask: Delete?, options: [yes, no]}\n  b: {run: x}", "every answer leads to the same step"],
    ["a: {run: ls}\n  b: {for_each: steps.a.result, run: x}", 'add | split: "\\n"'],
  ])("%j goes on when it should not", (steps, advice) => {
    expect(warningsOf(`  ${steps}`)).toEqual([expect.stringContaining(advice)]);
  });

  test.each([
    'a: {run: "npm test | tail\\necho done"}',
    'a: {run: "# why\\nnpm ci &&\\n  npm test\\n"}',
    "a: {ask: Which?, options: [x, y]}",
    'a: {uses: merge, with: {method: "{{ args.task }}", check: null}}',
    'a: {ask: Which?, options: [x, y]}\n  b: {prompt: "{{ steps.a.result }}"}',
    "a: {run: x, output: {type: boolean}, next: [{when: steps.a.result, to: a}, {to: end}]}",
  ])("%j is as it was meant", (steps) => {
    expect(warningsOf(`  ${steps}`)).toEqual([]);
  });

  test.each([
    ["a: {for_each: [3.9, 3.10], run: x}", "3.10 is read as the number 3.1"],
    ["a: {set: {code: 007}}", "007 is read as the number 7"],
    ["a: {flow: ship}\nmodel: opus", "own prompt steps"],
    ["a: {uses: merge, with: {method: sqash}}", '"method" cannot be "sqash"; did you mean "squash"?'],
    ["a: {uses: pull_request, with: {title: t, draft: yes}}", '"draft" must be true or false'],
  ])("%j does not do what it says", (steps, advice) => {
    expect(warningsOf(`  ${steps}`)).toEqual([expect.stringContaining(advice)]);
  });

  test("a step that no route leads to is named, unless the Orchestrator could choose it", () => {
    const rest = "  b: {run: x}\n  c: {run: x}";
    expect(warningsOf(`  a: {run: x, next: c}\n${rest}`)).toEqual(['5:3 no route leads to step "b"']);
    expect(warningsOf(`  a: {run: x, next: end, on_fail: b}\n${rest}`)).toEqual([]);
    expect(warningsOf(`  a: {run: x, next: orchestrator}\n${rest}`)).toEqual([]);
  });

  const plan = "  plan: {prompt: p, session_rules: [{agent: Claude, operation: set, model: big}]}\n";
  const rule = (operation) => `session_rules: [{agent: claude, operation: ${operation}}]`;

  test("changed settings that reach a prompt step with no rule are pointed out", () => {
    expect(warningsOf(`${plan}  test: {run: x}\n  build: {prompt: p}`)).toEqual([
      expect.stringContaining('6:3 step "build" continues with the settings that step "plan" set'),
    ]);
    expect(warningsOf(`${plan}  b: {prompt: p, ${rule("keep")}}\n  c: {prompt: p}`)).toHaveLength(1);
    expect(warningsOf(`  z: {prompt: p}\n${plan}  b: {run: x, next: orchestrator}`)).toHaveLength(1);
  });

  test("a restore, a fresh session and another agent carry nothing", () => {
    expect(warningsOf(`${plan}  b: {prompt: p, ${rule("restore_original")}}\n  c: {prompt: p}`)).toEqual([]);
    expect(warningsOf(`${plan}  b: {prompt: p, context: fresh}\n  c: {prompt: p, agent: codex}`)).toEqual([]);
  });

  test("a comparison that can never hold is pointed out", () => {
    const routed = (step, when) => warningsOf(`  a: {${step}, next: [{when: '${when}', to: a}, {to: end}]}`);
    expect(routed("run: x", "steps.a.result == 3")).toEqual([expect.stringContaining('compare it with "3"')]);
    expect(routed("ask: x, options: [ship]", 'steps.a.result != "shp"')).toEqual([
      expect.stringContaining('"shp" is not among the options'),
    ]);
    expect(routed("ask: x, options: [ship]", 'steps.a.result == "ship" or steps.a.runs == 3')).toEqual([]);
    expect(routed("run: x, output: {type: integer}", "steps.a.result == 3")).toEqual([]);
  });

  test("text that a # cuts short, and a key that a result never has, are pointed out", () => {
    expect(warningsOf("  a:\n    ask: Fix #12\n")).toEqual([
      expect.stringContaining("5:14 the # starts a comment"),
    ]);
    expect(warningsOf('  a: {set: {count: 1}}\n  b: {ask: "{{ steps.a.result.cuont }}"}')).toEqual([
      expect.stringContaining('steps.a sets no "cuont"'),
    ]);
  });
});

test("the JSON Schema for editors takes a flow and refuses an unknown key", () => {
  const validate = new Ajv2020({ allowUnionTypes: true }).compile(flowJsonSchema());
  expect(validate({ description: "d", steps: { a: { run: "x", next: [{ to: "end" }] } } })).toBe(true);
  expect(validate({ description: "d", steps: { a: { rnu: "x" } } })).toBe(false);
});

test.for([
  ["a: {ask: Q, retries: 1}", "has no effect on a question"],
  ["a: {ask: Q, options: {x: y}}", "must be a list"],
  ["a: {prompt: P, options: [x]}", "must be a map"],
  ["a: {run: x, allow_failures: true}", 'needs a "for_each" or a "together"'],
  ["a: {run: x, model: big}", "is for prompt steps"],
  ["a: {prompt: P, prompt_file: p.md}", "keep one of the two"],
  ["a: {together: {}}", "needs at least one step"],
  ["a: {together: {b: {run: x, next: a}}}", 'unknown key "next"'],
  ["a: {together: {b: {retries: 1}}}", "needs one of"],
  ["a: {together: {b: {ask: '{{ item }}'}}}", '"item" exists only'],
  ["a: {run: x, if: flow_run.name}", "it has only id"],
])("%s is refused, with the cause", ([step, cause]) => {
  const { errors } = parseFlow(`description: D\nsteps:\n  ${step}\n`);
  expect(errors).toMatchObject([{ line: 3, message: expect.stringContaining(cause) }]);
});
