import { z } from "zod";
import { ONE_ARGUMENT } from "./bind-arguments.ts";
import { agentOptions, json, keysOfAnyStep, text } from "./key-schemas.ts";
import { keysOf, stepKinds } from "./step-kinds.ts";
import { shapeOf } from "./yaml/shape.ts";

export const NAME = /^[A-Za-z][A-Za-z0-9_-]*$/;
export const NAME_RULE = "must start with a letter, and contain only letters, digits, _ and -";

const COUNT_RULE = 'must be a whole number, or one argument as in "{{ args.rounds }}"';
const count = z.union([z.int().min(1), z.string().regex(ONE_ARGUMENT, COUNT_RULE)], COUNT_RULE);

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

/** The keys that every step of the flow itself takes. */
const placeKeys = {
  next: z
    .union([text, z.array(routeSchema).min(1)], "must be a step id, or a list of {when, to}")
    .describe("Where to go next. Default: the step below, then end."),
  on_fail: text.describe("Where to go when the step fails. Default: wait for a person."),
  max_runs: count.describe("How often the flow may choose this step. Default 10."),
  summary: text.describe("A template for a line that the card shows once the step has a result."),
  ready: z.boolean().describe("Reaching this step lets the flow runs after this one start from its work."),
  for_each: z
    .union([text, z.array(json)], "must be a list, or an expression that gives one")
    .describe("A list, or an expression that gives one: one child flow run for each item."),
  parallel: count.describe("How many items of for_each run at once."),
  allow_failures: z
    .boolean()
    .describe("With for_each or together: a child that fails gives null. The step fails only if all do."),
};

export const stepSchema = z.strictObject({ ...keysOf(stepKinds), ...placeKeys, ...keysOfAnyStep }).partial();

export type StepEntry = z.infer<typeof stepSchema>;

export const flowSchema = z.strictObject({
  description: text.max(300),
  when_to_use: z.string().max(600).optional(),
  args: z.record(z.string(), argumentSchema).optional(),
  agent: text.optional().describe("The agent for prompt steps that name none."),
  model: text.optional().describe("The model for prompt steps that name none."),
  options: agentOptions.optional().describe("The agent's config options by id. A step's own go on top."),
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
