import type { AgentUsage } from "../agents/agent-task.ts";
import type { RunOutcome } from "../engine/events.ts";
import type { Workspace } from "../flow-runs/workspaces.ts";
import type { Scope } from "../flows/flow.ts";
import type { Project } from "../projects/projects.ts";
import type { Core } from "../store/core.ts";
import type { LogWriter } from "../store/run-log/log-writer.ts";
import type { RunJob } from "./jobs.ts";
import type { LiveRun } from "./live-run.ts";
import type { RunSandbox } from "./run-sandbox.ts";

/** What a step kind, the Orchestrator and the Proposer have to work with. */
export type RunContext = RunJob & {
  core: Core;
  project: Project;
  scope: Scope;
  live: LiveRun;
  log: LogWriter;
  sandbox: RunSandbox;
  /** Opens the workspace on first use. What the run changes there from then on is recorded. */
  workspace(): Promise<Workspace>;
  warn(message: string): void;
  /**
   * Writes to history what the step does outside the server, as in "pushed a branch". It throws once the run has
   * been stopped, so a call before each such action both announces it and keeps a stopped run from taking it.
   */
  record(message: string): Promise<void>;
  onUsage(usage: AgentUsage): void;
};

/** How a run came out. Throwing fails it too, with the error's message. */
export type Ending =
  | (RunOutcome & { repairs?: number; by?: string })
  | { outcome: "saved" }
  | { outcome: "limited"; reason: string; until: number | null };
