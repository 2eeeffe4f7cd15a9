import { z } from "zod";
import { ONE_ARGUMENT } from "./bind-arguments.ts";
import { DURATION, durationMs, MAX_DURATION } from "./duration.ts";
import type { Json, Step } from "./flow.ts";
import { FLOW_NAME, FLOW_NAME_RULE } from "./flow-name.ts";
import { operations } from "./operations.ts";
import { shapeOf } from "./yaml/shape.ts";

export const NAME = /^[A-Za-z][A-Za-z0-9_-]*$/;
export const NAME_RULE = "must start with a letter, and go on with letters, digits, _ and -";

const text = z.string().regex(/\S/, "must not be empty");
// What the YAML reader gives is JSON already.
const json = z.custom<Json>();
const values = z.record(z.string(), json);

const duration = z
  .string()
  .regex(DURATION, { error: "must be a duration with its unit, such as 90s, 10m or 1h30m", abort: true })
  .refine((value) => durationMs(value) > 0, "must be longer than zero")
  .refine((value) => durationMs(value) <= durationMs(MAX_DURATION), `must be at most ${MAX_DURATION}`);

const COUNT_RULE = 'must be a whole number, or one argument as in "{{ args.rounds }}"';
const count = z.union([z.int().min(1), z.string().regex(ONE_ARGUMENT, COUNT_RULE)], COUNT_RULE);

const OPTIONS_RULE = 'must be a list such as [yes, no], or one "{{ expression }}" that gives a list';
const options = z.union(
  [z.array(text).min(1), z.string().regex(/^\s*\{\{[\s\S]*\}\}\s*$/, OPTIONS_RULE)],
  OPTIONS_RULE,
);

export const argumentSchema = z.strictObject({
  type: z.enum(["string", "int", "number", "bool", "json"]).default("string"),
  required: z.boolean().default(false),
  default: json.optional(),
  description: z.string().optional(),
});

const routeSchema = z.strictObject({
  when: text.optional().describe("A Liquid condition. The last route has none."),
  to: text.describe("A step id, end, fail or orchestrator."),
});

const gateSchema = z.strictObject({
  contains: z.string().min(1).optional().describe("Text that the result must hold."),
  matches: z.string().min(1).optional().describe("A regular expression that the result must match."),
  min_words: z.int().min(0).optional(),
  max_words: z.int().min(0).optional(),
  command: text.optional().describe("A shell command that must succeed."),
});

const sessionRuleSchema = z.strictObject({
  agent: text,
  operation: z.enum(["keep", "set", "restore_original"]),
  model: text.optional(),
  options: z.record(z.string(), z.union([z.string(), z.boolean()], "must be text, true or false")).optional(),
});

export const stepSchema = z
  .strictObject({
    prompt: text.describe("An agent's turn, with this template as its prompt."),
    run: text.describe("A shell command. It is never templated: pass values through env or stdin."),
    ask: text.describe("A question to a person."),
    set: values.describe("A map of values computed from templates."),
    flow: z
      .string()
      .regex(FLOW_NAME, `names no flow: ${FLOW_NAME_RULE}`)
      .describe("A flow to run as a child."),
    uses: z.enum(Object.keys(operations)).describe("An operation of the server's own."),
    next: z
      .union([text, z.array(routeSchema).min(1)], "must be a step id, or a list of {when, to}")
      .describe("Where to go next. Default: the step below, then end."),
    on_fail: text.describe("Where to go when the step fails. Default: wait for a person."),
    max_runs: count.describe("How often the flow may choose this step. Default 10."),
    retries: z.int().min(0).describe("Tries after a failure. Default 0."),
    timeout: duration.describe("Such as 90s. Default 30m."),
    output: json.describe("A JSON Schema that the result must meet."),
    gates: z.array(gateSchema).describe("Further checks of the result."),
    summary: text.describe("A template for a line that the card shows once the step has a result."),
    for_each: z
      .union([text, z.array(json)], "must be a list, or an expression that gives one")
      .describe("A list, or an expression that gives one: one child flow run for each item."),
    parallel: count.describe("How many items of for_each run at once."),
    env: z
      .record(z.string().regex(/^[A-Za-z_]\w*$/, "is no name for an environment variable"), z.string())
      .describe("Templated environment variables."),
    stdin: z.string().describe("Templated standard input."),
    repeatable: z.boolean().describe("The command is safe to start again after a crash."),
    options: options.describe("The only answers that the question takes."),
    with: values.describe("The child flow's arguments, or the operation's inputs."),
    agent: text.describe("The agent for this step. It may be a template."),
    context: z.enum(["shared", "reset", "fresh"]),
    permissions: z.enum(["auto", "ask", "edits", "all", "read_only"]),
    session_rules: z
      .array(sessionRuleSchema)
      .describe("Changes to the model and options of an agent's shared session."),
  })
  .partial();

export type StepEntry = z.infer<typeof stepSchema>;

/** Each kind of step, with the keys that not every kind takes. */
export const keysOfKind: Record<Step["kind"], (keyof StepEntry)[]> = {
  prompt: ["agent", "context", "permissions", "session_rules"],
  run: ["env", "stdin", "repeatable"],
  ask: ["options"],
  set: [],
  flow: ["with"],
  uses: ["with"],
};

export const flowSchema = z.strictObject({
  description: text.max(300),
  when_to_use: z.string().max(600).optional(),
  args: z.record(z.string(), argumentSchema).optional(),
  agent: text.optional().describe("The agent for prompt steps that name none."),
  workspace: z.enum(["worktree", "project"]).optional(),
  propose: z.enum(["auto", "on_request"]).default("on_request"),
  budget: z
    .strictObject({ usd: z.number().positive(), tokens: z.int().positive(), minutes: z.number().positive() })
    .partial()
    .optional(),
  steps: z.record(z.string(), stepSchema).describe("The steps by id. The first one starts."),
});

export type FlowEntries = z.infer<typeof flowSchema>;

/** The flow file's JSON Schema, for editors. */
export function flowJsonSchema() {
  return { title: "Needs You flow", ...shapeOf(flowSchema) };
}
