import type { Json } from "./json.ts";
import type { Step } from "./step-kinds.ts";

/** A checked flow with its defaults filled in. It is plain JSON, so a flow run can store its own copy. */
export type Flow = {
  description: string;
  when_to_use?: string;
  args: Record<string, Argument>;
  agent?: string;
  /** For the `prompt` steps that name none of their own, and no other agent. */
  model?: string;
  options?: Record<string, string | boolean>;
  /** It is a child under `allow_failures`: where a step fails, it ends as failed and makes no card. */
  may_fail?: true;
  /** Absent: a worktree in a git repository, the project's folder elsewhere. */
  workspace?: "worktree" | "project";
  propose: "auto" | "on_request";
  budget?: Budget;
  /** In the file's order. The first one starts. */
  steps: Step[];
};

export type Argument = {
  type: "string" | "int" | "number" | "bool" | "json";
  required: boolean;
  default?: Json;
  description?: string;
};

export type Budget = { usd?: number; tokens?: number; minutes?: number };

/** What templates and conditions can read. Every step of the flow has an entry, run or not. */
export type Scope = {
  flow_run: { id: number; title: string };
  args: Record<string, Json>;
  steps: Record<string, { runs: number; result: Json; error: string | null; note: string | null }>;
  item?: Json;
};
