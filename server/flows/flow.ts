/** A checked flow with its defaults filled in. It is plain JSON, so a flow run can store its own copy. */
export type Flow = {
  description: string;
  when_to_use?: string;
  args: Record<string, Argument>;
  agent?: string;
  /** Absent: a worktree in a git repository, the project's folder elsewhere. */
  workspace?: "worktree" | "project";
  propose: "auto" | "on_request";
  budget?: Budget;
  /** In the file's order. The first one starts. */
  steps: Step[];
};

export type Json = string | number | boolean | null | Json[] | { [key: string]: Json };

export type Argument = {
  type: "string" | "int" | "number" | "bool" | "json";
  required: boolean;
  default?: Json;
  description?: string;
};

export type Budget = { usd?: number; tokens?: number; minutes?: number };

/** `to` is a step id, `end`, `fail` or `orchestrator`. The last route of a step has no `when`. */
type Route = { when?: string; to: string };

export type Gate =
  | { contains: string }
  | { matches: string }
  | { min_words?: number; max_words?: number }
  | { command: string };

export type Permissions = "auto" | "ask" | "edits" | "all" | "read_only";

export type SessionContext = "shared" | "reset" | "fresh";

export type SessionRule = {
  agent: string;
  operation: "keep" | "set" | "restore_original";
  model?: string;
  options?: Record<string, string | boolean>;
};

export type Step = StepKind & {
  id: string;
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
  summary?: string;
  /** The arguments that give these keys their values. `bindArguments` puts them in as a flow run starts. */
  from_args?: { max_runs?: string; parallel?: string };
};

type StepKind =
  | {
      kind: "prompt";
      prompt: string;
      agent?: string;
      context: SessionContext;
      permissions: Permissions;
      session_rules?: SessionRule[];
    }
  | { kind: "run"; run: string; env?: Record<string, string>; stdin?: string; repeatable: boolean }
  /** `options` as text is an expression that gives the list. */
  | { kind: "ask"; ask: string; options?: string[] | string }
  | { kind: "set"; set: Record<string, Json> }
  /** Only a `timeout` that the file gives binds the child, whose own steps have the default. */
  | { kind: "flow"; flow: string; with: Record<string, Json>; child_timeout_ms?: number }
  | { kind: "uses"; uses: string; with: Record<string, Json> };

export type StepOf<Kind extends Step["kind"]> = Extract<Step, { kind: Kind }>;

/** What templates and conditions can read. Every step of the flow has an entry, run or not. */
export type Scope = {
  flow_run: { id: number };
  args: Record<string, Json>;
  steps: Record<string, { runs: number; result: Json; error: string | null; note: string | null }>;
  item?: Json;
};
