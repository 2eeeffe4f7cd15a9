import type { PermissionRequest } from "../engine/permission.ts";
import type { Waiting } from "../engine/state.ts";
import type { Scope } from "../flows/flow.ts";
import type { Json } from "../flows/json.ts";
import type { InputsOf, OperationName } from "../flows/operations.ts";
import type { Project } from "../projects/projects.ts";
import type { Core } from "../store/core.ts";
import type { FlowRun } from "../store/flow-run.ts";
import type { LogWriter } from "../store/run-log/log-writer.ts";
import type { Workspace } from "./workspaces.ts";

/** What an operation has to work with. */
export type OperationContext = {
  core: Core;
  project: Project;
  flowRun: FlowRun;
  runId: number;
  scope: Scope;
  log: LogWriter;
  live: {
    /** Aborted by a stop or a time-out. */
    signal: AbortSignal;
    clock: { pause(): void };
    /** Marks the run as doing no work until `waiting` settles. */
    idly<Result>(waiting: Promise<Result>): Promise<Result>;
    /** Opens a permission card, and resolves to whether it was allowed. */
    askPermission(request: PermissionRequest): Promise<boolean>;
  };
  /** Opens the workspace on first use. What the run changes there from then on is recorded. */
  workspace(): Promise<Workspace>;
  /**
   * Writes to history what the step does outside the server, as in "pushed a branch". It throws once the run has
   * been stopped, so a call before each such action both announces it and keeps a stopped run from taking it.
   */
  record(message: string): Promise<void>;
};

/** It may be run again after a crash, so doing it twice must be harmless. */
export type Operation<Name extends OperationName, Context = OperationContext> = (
  context: Context,
  inputs: InputsOf<Name>,
) => Promise<Json>;

/** Ends an operation's run with no outcome. It is run again when it is woken, and holds nothing until then. */
export class StillWaiting extends Error {
  readonly waiting: Waiting;

  constructor(waiting: Waiting) {
    super(waiting.reason);
    this.waiting = waiting;
  }
}

/** A failure that no change to the work could fix. It goes to a person, and not to `on_fail`. */
export class Blocked extends Error {}
