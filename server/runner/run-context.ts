import type { AgentUsage } from "../agents/agent-task.ts";
import type { RunOutcome } from "../engine/events.ts";
import type { Allowed } from "../engine/permission.ts";
import type { Waiting } from "../engine/state.ts";
import type { OperationContext } from "../flow-runs/operation.ts";
import type { RunJob } from "./jobs.ts";
import type { LiveRun } from "./live-run.ts";
import type { Report } from "./report.ts";
import type { RunSandbox } from "./run-sandbox.ts";

/** What a step kind, the Orchestrator and the Proposer have to work with. */
export type RunContext = Omit<OperationContext, "live"> &
  RunJob & {
    live: LiveRun;
    sandbox: RunSandbox;
    report: Report;
    warn(message: string): void;
    /** Adds to history that a request was allowed without a card. */
    recordAllowed(allowed: Allowed): Promise<void>;
    onUsage(usage: AgentUsage): void;
  };

/** How a run came out. Throwing fails it too, with the error's message. */
export type Ending =
  | (RunOutcome & { repairs?: number; by?: string })
  | { outcome: "saved" }
  | { outcome: "waiting"; waiting: Waiting }
  | { outcome: "ready"; commit: string | null }
  | { outcome: "limited"; reason: string; until: number | null };
