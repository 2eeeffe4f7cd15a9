import { z } from "zod";
import { FLOW_NAME, FLOW_NAME_RULE } from "./flow-name.ts";
import type { Json } from "./json.ts";
import {
  agentOptions,
  type Gate,
  keysOfAnyStep,
  type SessionRule,
  sessionRuleSchema,
  text,
  values,
} from "./key-schemas.ts";
import { type OperationName, operations } from "./operations.ts";

/** From the narrowest to the widest. */
export const permissionLevels = ["read_only", "ask", "edits", "auto", "all"] as const;
export type Permissions = (typeof permissionLevels)[number];

const sessionContexts = ["shared", "reset", "fresh"] as const;
export type SessionContext = (typeof sessionContexts)[number];

/** What a checked step of each kind holds. */
type Kinds = {
  prompt: {
    prompt: string;
    /** The file that `prompt` was read from. */
    prompt_file?: string;
    agent?: string;
    model?: string;
    options?: Record<string, string | boolean>;
    context: SessionContext;
    permissions: Permissions;
    session_rules?: SessionRule[];
  };
  run: { run: string; env?: Record<string, string>; stdin?: string; repeatable: boolean };
  /** `options` as text is an expression that gives the list. */
  ask: { ask: string; options?: string[] | string; wait_timeout_ms?: number };
  set: { set: Record<string, Json> };
  flow: { flow: string; with: Record<string, Json>; child_timeout_ms?: number };
  uses: { uses: OperationName; with: Record<string, Json> };
  together: { together: Record<string, Step>; child_timeout_ms?: number };
};

export type StepKind = keyof Kinds;

/** `to` is a step id, `end`, `fail` or `orchestrator`. The last route of a step has no `when`. */
type Route = { when?: string; to: string };

type AnyStep = {
  id: string;
  if?: string;
  /** Where the flow goes on when `if` is false. */
  skip_to?: string;
  next: Route[];
  on_fail?: string;
  max_runs: number;
  retries: number;
  timeout_ms: number;
  output?: Json;
  gates?: Gate[];
  /** An expression, or the list itself. */
  for_each?: string | Json[];
  parallel?: number;
  allow_failures?: boolean;
  summary?: string;
  ready?: boolean;
  /** The arguments that give these keys their values. `bindArguments` puts them in as a flow run starts. */
  from_args?: { max_runs?: string; parallel?: string };
};

export type Step = { [Kind in StepKind]: { kind: Kind } & Kinds[Kind] & AnyStep }[StepKind];
export type StepOf<Kind extends StepKind> = Extract<Step, { kind: Kind }>;

type Definition<Own> = {
  /** Its keys in the file. The first names the kind. */
  keys: Record<string, z.ZodType>;
  defaults?: Partial<Own>;
  /** The keys whose values are templates, or hold them. */
  templates(step: { options?: unknown }): string[];
  /** The default timeout does not apply to this kind. A timeout from the file is kept under this key. */
  ownTimeout?: keyof Own;
  /** Its result is these values, filled in. It needs no process, and is safe to do twice. */
  computes?(step: Own): Json;
  /** Child flow runs do its work. */
  children?: true;
  takesAnswer?: true;
  /** What it may do to the workspace. */
  access(step: Own): "none" | "read" | "write";
  /** What it does, for an adviser. `opening` shows the start of a template, and `quote` any other text. */
  purpose(step: Own, show: Record<"opening" | "quote", (text: string) => string>): string;
};

const OPTIONS_RULE = 'must be a list such as [yes, no], or one "{{ expression }}" that gives a list';
const options = z
  .union(
    [z.array(text).min(1), z.string().regex(/^\s*\{\{[\s\S]*\}\}\s*$/, OPTIONS_RULE), agentOptions],
    OPTIONS_RULE,
  )
  .describe("For a question, the allowed answers. For an agent, its config options by id.");
const inputs = values.describe("The child flow's arguments, or the operation's inputs.");

/** The kinds that can also stand inside `together`. */
const singleKinds: { [Kind in Exclude<StepKind, "together">]: Definition<Kinds[Kind]> } = {
  prompt: {
    keys: {
      prompt: text.describe("An agent's turn, with this template as its prompt."),
      prompt_file: text.describe(
        "In place of prompt: a template file in the flows folder, relative to this one.",
      ),
      agent: text.describe("The agent for this step. It may be a template."),
      model: text.describe("The agent's model, for this step alone. It may be a template."),
      options,
      context: z.enum(sessionContexts),
      permissions: z.enum(permissionLevels),
      session_rules: z
        .array(sessionRuleSchema)
        .describe("Changes to the model and options of an agent's shared session."),
    },
    defaults: { context: "shared", permissions: "auto" },
    templates: () => ["prompt", "agent", "model", "options"],
    takesAnswer: true,
    access: ({ permissions }) => (permissions === "read_only" ? "read" : "write"),
    purpose: ({ prompt }, { opening }) => `an agent's task${opening(prompt)}`,
  },
  run: {
    keys: {
      run: text.describe("A shell command. It is never templated: pass values through env or stdin."),
      env: z
        .record(
          z.string().regex(/^[A-Za-z_]\w*$/, "is not a valid name for an environment variable"),
          z.string(),
        )
        .describe("Templated environment variables."),
      stdin: z.string().describe("Templated standard input."),
      repeatable: z.boolean().describe("The command is safe to start again after a crash."),
    },
    defaults: { repeatable: false },
    templates: () => ["env", "stdin"],
    access: () => "write",
    purpose: ({ run }, { quote }) => `runs ${quote(run)}`,
  },
  ask: {
    keys: { ask: text.describe("A question to a person."), options },
    templates: (step) => (typeof step.options === "string" ? ["ask", "options"] : ["ask"]),
    ownTimeout: "wait_timeout_ms",
    takesAnswer: true,
    access: () => "none",
    purpose: ({ ask }, { opening }) => `a question for a person${opening(ask)}`,
  },
  set: {
    keys: { set: values.describe("A map of values computed from templates.") },
    templates: () => ["set"],
    computes: ({ set }) => set,
    access: () => "none",
    purpose: ({ set }, { quote }) => `sets ${quote(Object.keys(set).join(", "))}`,
  },
  flow: {
    keys: {
      flow: z
        .string()
        .regex(FLOW_NAME, `names no flow: ${FLOW_NAME_RULE}`)
        .describe("A flow to run as a child."),
      with: inputs,
    },
    defaults: { with: {} },
    templates: () => ["with"],
    ownTimeout: "child_timeout_ms",
    children: true,
    access: () => "write",
    purpose: ({ flow }) => `runs the flow ${flow}`,
  },
  uses: {
    keys: {
      uses: z.enum(Object.keys(operations)).describe("A built-in operation."),
      with: inputs,
    },
    defaults: { with: {} },
    templates: () => ["with"],
    access: () => "write",
    purpose: ({ uses }) => `uses ${uses}, which ${operations[uses].does}`,
  },
};

export const keysOf = (kinds: Record<string, { keys: Record<string, z.ZodType> }>) =>
  Object.assign({}, ...Object.values(kinds).map(({ keys }) => keys)) as Record<string, z.ZodType>;

const together: Definition<Kinds["together"]> = {
  keys: {
    together: z
      .record(z.string(), z.strictObject({ ...keysOf(singleKinds), ...keysOfAnyStep }).partial())
      .describe("Named steps that run side by side, each as a child flow run."),
  },
  templates: () => [],
  ownTimeout: "child_timeout_ms",
  children: true,
  access(step) {
    const all = Object.values(step.together).map(accessOf);
    return all.includes("write") ? "write" : all.includes("read") ? "read" : "none";
  },
  purpose: (step) => `runs ${Object.keys(step.together).join(", ")} side by side`,
};

/** Everything about each kind of step, except how it is executed: that is in runner/executors.ts. */
export const stepKinds = { ...singleKinds, together } as Record<StepKind, Definition<Step>>;

/** The kind that an entry of a flow file names, if any. */
export function kindNamedIn(entry: object): StepKind | undefined {
  return Object.keys(entry).find((key): key is StepKind => Object.hasOwn(stepKinds, key));
}

export function accessOf(step: Step): "none" | "read" | "write" {
  return step.gates?.some((gate) => "command" in gate) ? "write" : stepKinds[step.kind].access(step);
}

/** The steps inside a step. */
export function innerSteps(step: Step): Step[] {
  return step.kind === "together" ? Object.values(step.together) : [];
}

export const withInnerSteps = (step: Step): Step[] => [step, ...innerSteps(step)];

/** Whether the step is a question, or has one inside it. */
export function asksPerson(step: Step): boolean {
  return withInnerSteps(step).some(({ kind }) => kind === "ask");
}
