import type { Json } from "../flows/json.ts";
import type { Action, ActionName, ActionValues } from "./actions.ts";
import type { Allowed, PermissionRequest, Rule } from "./permission.ts";
import type {
  ApprovalDetail,
  Attachment,
  BudgetDetail,
  Follows,
  Issue,
  Member,
  Run,
  Status,
  StepOutcome,
  TerminalPlace,
  TerminalRequest,
  Waiting,
} from "./state.ts";
import type { Usage } from "./usage.ts";
import type { Cause } from "./waits.ts";

export type Actor =
  { kind: "person"; id: string; name: string; via: string } | { kind: "system"; name: string };

export const system: Actor = { kind: "system", name: "system" };

/** What the engine may not find out for itself. `id` is unused, and names the run or wait that it opens. */
export type Stamp = { id: number; at: number; actor: Actor };

export type Role = Run["role"] | "proposer";

export type RunOutcome =
  | { outcome: "result"; result: Json; attachments?: Attachment[] }
  /**
   * `blocked`: the server could not run the step, so the failure says nothing about its work.
   * `hosts`: those that the sandbox refused, which may be why it failed. `shared`: its family has one card for them.
   * `rejected`: the children that are done, but whose result or changes the step could not take.
   */
  | { outcome: "failed"; error: string; blocked?: true; rejected?: number[]; hosts?: string[]; shared?: true }
  | { outcome: "question"; question: string; options?: string[] }
  | { outcome: "decision"; next: string | null; stop: string | null; why: string | null }
  | { outcome: "proposal"; text: string; action: Action };

/** What a run did to its workspace, between two snapshots. */
export type Changes = { files: number; added: number; removed: number; before: string; after: string };

export type RunEnded = {
  type: "run_ended";
  run_id: number;
  usage?: Usage;
  repairs?: number;
  changes?: Changes;
} & RunOutcome;

/** `run_id` is the Proposer's run, where the action came from a proposal. */
export type ActionInput = {
  [Name in ActionName]: {
    type: Name;
    wait_id?: number;
    run_id?: number;
    /** Lets a sender who got no reply find out whether it arrived. */
    key?: string;
    unless_claimed?: boolean;
    attachments?: Attachment[];
  } & ActionValues<Name>;
}[ActionName];

export type Started = {
  type: "started";
  /** The store fills it in. */
  flow_run_id?: number;
  args: Record<string, Json>;
  title?: string;
  issue?: Issue;
  after?: number[];
  /** It waits in the backlog until it is admitted. */
  backlog?: { held?: true };
  /** Nothing runs until a person allows it. */
  approval?: { question: string; detail: ApprovalDetail };
  /** The branch, tag or commit that its worktree starts from. */
  base?: string;
  /** A follow-up starts as a fork does, but in the same workspace, and with a message. */
  follows?: Follows;
  message?: Said;
  attachments?: Attachment[];
  /** It stands for a session in the terminal of the person who starts it, and runs no step. */
  terminal?: TerminalPlace;
  /** A fork starts at a step, with the outcomes that another flow run had then. */
  fork?: {
    flow_run_id: number;
    commit?: string;
    step: string;
    steps: Record<string, StepOutcome & { runs: number }>;
  };
};

/** What an agent asks in the middle of its turn. With `strict`, the answer must be one of the options. */
export type Question = { question: string; options?: string[]; strict?: boolean };

/** What a run says about itself. The engine drops it if the run no longer owns its flow run. */
export type RunInput =
  | { type: "run_started"; run_id: number; worker?: string }
  /** The project's set-up command, which prepares the workspace for this run. Its time is not the step's. */
  | { type: "set_up_started"; run_id: number }
  | { type: "set_up_ended"; run_id: number; ms: number; failed: boolean }
  | RunEnded
  | { type: "run_paused"; run_id: number; until: number; reason: string }
  /** An operation has nothing to do until something outside has changed. */
  | { type: "run_waits"; run_id: number; waiting: Waiting }
  /** Its process is gone. `stranded` says why it cannot go on without a person, whatever its kind. */
  | { type: "run_lost"; run_id: number; stranded?: string }
  | { type: "permission_asked"; run_id: number; request: PermissionRequest }
  | ({ type: "question_asked"; run_id: number } & Question)
  | ({ type: "permission_allowed"; run_id: number } & Allowed)
  /** A `shared` budget opens no wait here: `budget_changed` gives its card to one of those that wait for it. */
  | { type: "budget_spent"; run_id: number; question: string; detail: BudgetDetail; shared?: boolean }
  /** A limit that a pause will not fix. `reason` is in the agent's words. */
  | { type: "limit_reached"; run_id: number; question: string; reason: string }
  | { type: "warning"; run_id: number; message: string }
  /** Something that an operation is about to do outside the server, or has done there. */
  | { type: "progress"; run_id: number; message: string }
  /** The work is saved, and others may build on it. */
  | { type: "ready"; run_id: number; commit: string | null }
  /** The work is saved, which is the end of the flow run. */
  | { type: "ended"; run_id: number; status: "done" };

/** A message as it is sent. */
export type Said = { text: string; key?: string; attachments?: Attachment[] };

/** `to` is the step whose agent they go to, and `child` its flow run, where that is one below. */
type Handled = { run_id: number; ids: number[]; to: string; child?: number };

export type MessageInput =
  | ({ type: "message" } & Said)
  | { type: "message_withdrawn"; message_id: number }
  | ({ type: "messages_taken" } & Handled)
  | ({ type: "messages_delivered" } & Handled)
  /** The agent failed before it had shown any sign of reading them. */
  | ({ type: "messages_returned" } & Handled);

export type PauseInput =
  | { type: "pause" }
  /** All its processes have ended. */
  | { type: "pause_settled"; pause_id: number; snapshot: string | null }
  | { type: "parent_paused"; paused: boolean };

/** What the hooks of a terminal session report. */
export type TerminalInput =
  | { type: "terminal_reported"; folder: string; branch: string | null; idle?: boolean; last_words?: string }
  | { type: "terminal_asked"; request: TerminalRequest }
  /** `expired`: its hook has stopped polling. Without a `request_id`, all open requests are withdrawn. */
  | { type: "terminal_withdrew"; request_id?: string; expired?: true }
  /** `lost`: it was no longer heard from. */
  | { type: "terminal_closed"; lost?: true };

type Sharing = { type: "shared" } | { type: "unshared" };

export type Claim = { type: "claim"; wait_id: number; owner: Member | null; take_over?: boolean };

/** The budget that a parked run waits for has room again. */
export type BudgetFreed = { type: "budget_freed"; run_id?: number; wait_id?: number };

/** Whether this flow run has the budget's card now, and what the card says. */
export type BudgetChanged = {
  type: "budget_changed";
  run_id: number;
  card: boolean;
  question: string;
  detail: BudgetDetail;
};

/** `as_of` is the number of events that the server saw when it decided. */
export type BacklogInput = (
  | { type: "held"; until?: number }
  | { type: "released" }
  | { type: "moved"; rank: number }
  | { type: "edited"; title?: string | null; args?: Record<string, Json>; after?: number[] }
  /** Its prerequisites are ready, and it is its turn. */
  | { type: "admitted" }
  | { type: "prerequisites_lost"; ids: number[]; question: string }
) & { as_of?: number };

/** The deadline of a wait has passed. */
export type WaitTimedOut = { type: "wait_timed_out"; wait_id: number };

/** What has been decided about hosts elsewhere in its family. With `run_id`, that run stops waiting for them. */
export type HostsShared = { type: "hosts_shared"; run_id?: number; allowed: string[]; denied: string[] };

/** What a run waits for may have happened. */
export type Woken = { type: "woken"; run_id: number };

/** What ends or changes the standstill of a run, other than an action on a wait. */
type Wake =
  BacklogInput | BudgetFreed | BudgetChanged | WaitTimedOut | Woken | HostsShared | { type: "try_now" };

type Recordable = RunInput | ActionInput | Claim | Wake | MessageInput | PauseInput | TerminalInput | Sharing;

export type Take = { type: "take"; run_id: number; key?: string };
export type Input = Recordable | Take;

/** What the engine adds to an input as it records it. */
export type InputContext = {
  step?: string;
  role?: Role;
  started_at?: number;
  cause?: Cause;
  budget?: string;
  question?: string;
  message_id?: number;
  /** The paused run that a `go_to` gives up. */
  left?: Pick<Run, "role" | "step"> & { begun: boolean };
  /** How many of the delivered messages have words. The others only list the files that changed in a pause. */
  written?: number;
  /** What an `allow` saves for the project. */
  rules?: Rule[];
  /** A request that needed no card, since a person had already decided it. */
  decided?: "allowed" | "denied";
};

/** What follows from an input. */
export type Consequence =
  | { type: "wait"; wait_id: number; cause: Cause; step: string; question: string; options: string[] | null }
  | { type: "decision"; run_id: number; next: string | null; stop: string | null; why: string | null }
  | ({ type: "proposal"; run_id: number; wait_id: number } & ProposalFields)
  /** An outcome that no run produced: an `ask` step's answer, or one that a fork carried over. */
  | ({ type: "step_ended"; step: string } & StepOutcome)
  | { type: "step_skipped"; step: string }
  | { type: "ended"; status: Status };

type ProposalFields = { action: ActionName; proposal: string; answer: string | null; runs: number | null };

export type RecordedInput = (Started | Recordable) & InputContext & { transition: number };

/** History is every input that the engine took, each followed by its consequences; so it can be replayed. */
export type HistoryEvent = (RecordedInput | Consequence) & {
  seq: number;
  at: number;
  actor: string;
  /** Only where a person caused it. */
  actor_id?: string;
  via?: string;
};

export type EventOf<Type extends HistoryEvent["type"]> = HistoryEvent & { type: Type };

/** What the runner does once the transition is on disk. */
export type Effect =
  | { type: "start"; runId: number; role: Role }
  | { type: "cancel"; runId: number }
  /** There is news for the run in the state: a message, or a pause for its children. */
  | { type: "tell"; runId: number }
  | { type: "decide"; runId: number; allowed: boolean };

export function asInput(
  { action, ...fields }: Action,
  ids: { wait_id?: number; run_id?: number; key?: string },
): ActionInput {
  return { type: action, ...ids, ...fields } as ActionInput;
}

export function asAction({ type, ...fields }: ActionInput): Action {
  return { ...fields, action: type } as Action;
}

export function outcomeIn(event: object): StepOutcome {
  const { result = null, error = null, note = null } = event as Partial<StepOutcome>;
  return { result, error, note };
}
