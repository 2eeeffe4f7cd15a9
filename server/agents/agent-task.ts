import type { Question } from "../engine/events.ts";
import type { PermissionRequest } from "../engine/permission.ts";
import type { Json } from "../flows/json.ts";
import type { SessionRule } from "../flows/key-schemas.ts";
import type { Permissions, SessionContext } from "../flows/step-kinds.ts";
import type { Boundary } from "../processes/boundary.ts";
import type { LogEntry } from "../store/run-log/log-entry.ts";
import type { Mask } from "../text/mask.ts";

export type Checked<Report> = { report: Report } | { problem: string };

/** `usd` is null where no price can be known, and `estimated` where it was worked out from tokens. */
export type AgentUsage = { usd: number | null; tokens: number; estimated?: boolean };

/** `data` is in base64. */
export type Image = { type: "image"; mimeType: string; data: string };

/** Messages from people, in words for the agent. */
export type Delivery = {
  text: string;
  images?: Image[];
  /** They have been sent. */
  confirm(): void;
  /** The agent did not take them, so this run sends them again. */
  putBack(): void;
  /** The agent failed on them without a word, so the next run sends them again. */
  retract(): void;
};

export type Messages = {
  /** Resolves when there is something to take. */
  arrival(signal: AbortSignal): Promise<void>;
  /** A new conversation is also given what the step was told before. */
  take(options?: { newConversation: boolean }): Promise<Delivery | undefined>;
};

/** One run of an agent: a prompt in, and a checked report out. */
export type AgentTask<Report> = {
  /** Absent: the default agent. */
  agent: string | undefined;
  flowRunId: number;
  runId: number;
  cwd: string;
  /** What it may read and write in its workspace. Absent: `cwd` alone. */
  files?: Pick<Boundary, "read" | "write" | "readOnly" | "forbidden">;
  /** What else it may reach. */
  limits?: Partial<Boundary>[];
  /** A `read_only` step works in a copy whose changes are dropped, so it may run commands. */
  inCopy?: boolean;
  /** An agent's own script may be there, and in no commit. */
  projectDir?: string;
  /** The flow files in a worktree are copies that nothing runs, so they are ordinary files to edit. */
  inWorktree?: boolean;
  env?: Record<string, string>;
  /** Applied to all that the agent says, shows or asks. */
  mask: Mask;
  /** Whether this is the bundled demo, which runs on a machine with no sandbox. */
  demo: boolean;
  /** The whole prompt, with its instructions on what to report. */
  prompt: string;
  /** They go with the prompt, unless the conversation has had them already. */
  images?: Image[];
  /** The JSON Schema of the `submit_result` tool's input. */
  reportSchema: Json;
  /** A problem is sent back to the agent as a repair request. */
  checkReport(raw: unknown): Promise<Checked<Report>> | Checked<Report>;
  /** The Orchestrator and the Proposer, who can change nothing and may be a plain model. */
  adviser: boolean;
  permissions: Permissions;
  context: SessionContext;
  sessionRules: SessionRule[];
  /** The agent's model and config options for this task alone, in any `context`, on top of any session rule. */
  model?: string;
  options?: Record<string, string | boolean>;
  /** This run began earlier and was cut off; it continues in the session that it had. */
  resumed: boolean;
  /** `runId` is a run of an earlier flow run, whose session it continues in any `context`. */
  followsUp?: boolean;
  messages?: Messages;
  signal: AbortSignal;
  log(entry: LogEntry): void;
  warn(message: string): void;
  /** What this call has spent so far, each time that it grows. */
  onUsage(usage: AgentUsage): void;
  /** Resolves when a person has decided. It may be called again before then. */
  askPermission(request: PermissionRequest): Promise<boolean>;
  /** Resolves when a person has answered, or with nothing if the run ends first. */
  askQuestion?(question: Question): Promise<string | undefined>;
  /** Called before a request goes ahead that `permissions` allow without a card. */
  onAllowed?(request: PermissionRequest, permissions: Permissions): Promise<void>;
  /** What people have to tell the agent, such as why they denied a request. The next prompt empties it. */
  inbox?: string[];
};

export type AgentOutcome<Report> =
  | { type: "report"; report: Report; repairs: number }
  | { type: "failed"; error: string; repairs: number }
  /** A rate or usage limit. `until` is when it resets, if the agent said so. */
  | { type: "limited"; reason: string; until: number | null };
