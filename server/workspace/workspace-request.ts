import type { Boundary } from "../processes/boundary.ts";
import type { LogEntry } from "../store/run-log/log-entry.ts";
import type { Mask } from "../text/mask.ts";

/** `merged` is the commit on the base that holds this work, once it has been merged. */
export type PrerequisiteWork = {
  id: number;
  commit: string;
  baseBranch: string | null;
  merged: string | null;
};

export type WorkspaceRequest = {
  flowRunId: number;
  project: { path: string; setup: string | null; setupEveryTime?: boolean | null; demo: boolean };
  /** For the set-up command. */
  secrets(): Promise<{ variables: Record<string, string>; mask: Mask }>;
  /** What the set-up command may reach besides the workspace. */
  limits?(): Promise<Partial<Boundary>[]>;
  /** Absent: a worktree in a git repository, the project's folder elsewhere. */
  mode: "worktree" | "project" | undefined;
  /** Start from another flow run's workspace: as it is now, or as it was at one of its snapshots. */
  from?: { flowRunId: number; commit?: string; ownChangesOnly?: boolean };
  /** For a follow-up: the flow runs before it, whose workspace it takes over. */
  earlier?: number[];
  /** The branch, tag or commit to start from. Default: the checkout's branch. */
  base?: string;
  /** The work of other flow runs to put on top of the base. */
  prerequisites?(): Promise<PrerequisiteWork[]>;
  /** For the Proposer, who may be asked about a set-up command that fails. */
  skipSetUp?: boolean;
  /** Wraps the set-up command, if one runs, so that the caller can record it. */
  aroundSetUp?(setUp: () => Promise<void>): Promise<void>;
  /** Called when a new worktree is ready for its first step. */
  onReady?(): void;
  signal: AbortSignal;
  log(entry: LogEntry): void;
};
