import type { Budget } from "../flows/flow.ts";
import type { Json } from "../flows/json.ts";
import type { Action, ActionName } from "./actions.ts";
import type { PermissionRequest, Rule } from "./permission.ts";
import type { StepMap } from "./step-map.ts";
import type { TerminalAgentName } from "./terminal-agents.ts";
import type { Cause } from "./waits.ts";

export const statuses = ["backlog", "running", "waiting", "done", "failed", "stopped"] as const;
export type Status = (typeof statuses)[number];

/** `image` is its media type, if it is one. */
export type Attachment = { id: string; name: string; size: number; image: string | null };

export type Exchange = { question: string; answer: string; note?: string };

/** What a parked run waits for outside the flow run. `seen` is how that stood, and `until` is when to look anyway. */
export type Waiting = {
  for: "forge" | "turn" | "prerequisite";
  reason: string;
  seen?: string;
  until?: number;
};

export type Run = {
  id: number;
  /** A `save` run puts the flow run's work on its branch, before it may be ready or done. */
  role: "step" | "orchestrator" | "save";
  /** For the other roles, the step that it follows. */
  step: string;
  /** A parked run has no process, and goes on when its wait is settled. */
  phase: "queued" | "running" | "parked";
  /** When it entered its phase. */
  since: number;
  /** Retries used so far. Reset when the step is chosen again or a person acts. */
  retries: number;
  /** It tries a failed step with children once more, so it keeps those that are done. */
  again?: true;
  /** The questions that were answered on this visit to the step, oldest first. */
  exchanges?: Exchange[];
  /** A run that was cut off goes on under a new id, so that its old self cannot report. This is the first id. */
  resumes?: number;
  /** What a person decided while the agent was gone. */
  decided?: { request: PermissionRequest; allowed: boolean; reason?: string };
  paused?: { until: number; reason: string };
  waiting?: Waiting;
  /** How often a rate or usage limit has paused it. */
  pauses?: number;
  /** It is parked until this shared budget has room. Only one of the flow runs that wait for it has the card. */
  held?: Pick<BudgetDetail, "key" | "unpriced">;
  /** It has failed, and is parked until it is known whether a relative has the card for these hosts. */
  refused?: { hosts: string[]; failure: Omit<Failure, "error"> };
  /** The project's set-up command is preparing its workspace. */
  settingUp?: true;
  /** In a follow-up's first run: the earlier run whose conversation it continues, or the earlier child. */
  continues?: number;
  /** It was left to finish during a pause. */
  wasPaused?: true;
  worker?: string;
};

/** What a person wrote to the agent. */
export type Message = {
  id: number;
  /** Empty where there are only `attachments`, or only `since`. */
  text: string;
  attachments?: Attachment[];
  by: string;
  at: number;
  /** The snapshot of a pause. The agent is told which files differ from it. */
  since?: string;
  /** It started this flow run, as a follow-up. */
  followsUp?: true;
  /** The run that has claimed it, to send it. */
  run?: number;
  /** An earlier run was cut off while sending it. */
  again?: true;
  /** The step whose agent has it. It is kept until that step has a result, in case the conversation is lost. */
  delivered?: string;
};

/** `earlier` are the flow runs of the same work, oldest first. `run` or `child` had the conversation to continue. */
export type Follows = {
  earlier: number[];
  run?: number;
  child?: number;
  /** What was asked for, in a line for the card. */
  about?: string;
};

/** `blocked`: the server could not run the step, so `on_fail` does not apply. */
export type Failure = Pick<Run, "retries" | "exchanges"> & { error: string; blocked?: true };

export type HostDecisions = { allowed: string[]; denied: string[] };

export const heldForHosts = ({ run }: Pick<Progress, "run">) => run?.refused;

export type Proposal = { run_id: number; text: string; action: Action };

export type Member = { id: string; name: string };

export type ApprovalDetail =
  | { type: "start"; flow: string; scope: string; args: Record<string, Json> }
  | { type: "save"; name: string; scope: string; source: string; replaces: string | null };

/** `key` names the budget that `more_budget` raises. */
export type BudgetDetail = {
  type: "budget";
  key: string;
  limit: Budget;
  spent: Budget;
  over: (keyof Budget)[];
  /** It is not spent, but has met a cost with no known price. */
  unpriced?: true;
};

export type WaitDetail =
  | { type: "permission"; request: PermissionRequest }
  | { type: "output"; text: string }
  | BudgetDetail
  | ApprovalDetail;

/** The permission request that a wait is about, if any. */
export const requestIn = (detail: WaitDetail | null | undefined) =>
  detail?.type === "permission" ? detail.request : undefined;

/** What "allow always" would save at a wait. */
export const rulesIn = (detail: WaitDetail | null | undefined): Rule[] | undefined =>
  requestIn(detail)?.rules;

export type Wait = {
  id: number;
  cause: Cause;
  step: string;
  question: string;
  options: string[] | null;
  /** Whether an answer must be one of the options. */
  strict: boolean;
  actions: ActionName[];
  since: number;
  /** Who gets an answer or a retry. */
  target: Run["role"];
  exchanges?: Exchange[];
  /** The step's `if` could not be worked out, so nothing may run the step without it. */
  unchosen?: true;
  /** The prerequisites that were stopped or failed. */
  lost?: number[];
  /** The agent asked with a tool of its own, and its run goes on with the answer. */
  inTurn?: true;
  /** When it closes by itself, and its step fails. */
  deadline?: number;
  detail?: WaitDetail;
  /** At a request for hosts, what is needed to go on from the step's failure. */
  failure?: Omit<Failure, "error">;
  /** At a pause, the files as they were once all had stopped. Null where there are none, or none in git. */
  snapshot?: string | null;
  /** Nobody is notified before this time. */
  quietUntil?: number;
  owner?: Member;
  /** The Proposer's run, while it is queued or under way. */
  proposer?: number;
  proposal?: Proposal;
  /** Why the last Proposer run recorded no proposal. */
  proposalError?: string;
};

/** What decides whether a wait can take an action. */
export type OpenWait = Pick<Wait, "cause" | "actions" | "options" | "strict" | "step" | "target" | "detail">;

export type StepCount = {
  runs: number;
  /** How often the flow chose the step. Only this counts toward its limit. */
  chosen: number;
  /** Runs that people allowed past `max_runs`. */
  extra: number;
  /** The history event that holds the step's outcome. */
  seq?: number;
};

export type StepOutcome = { result: Json; error: string | null; note: string | null };

/** A flow run's place before it begins. A lower rank begins first. `until` is when a hold ends by itself. */
export type Backlog = { rank: number; held?: true; until?: number };

/** The forge's issue that a flow run was imported from. */
export type Issue = { number: number; url: string };

/** What a person said to an agent that waits in its turn. */
export type Reply = { reason?: string; answer?: string };

export type TerminalAsked =
  | { kind: "permission"; permission: PermissionRequest }
  | { kind: "question"; question: string; options?: string[]; strict?: boolean }
  /** Something that can be answered only in the terminal. */
  | { kind: "notice"; text: string };

/** `id` is the hook's own. */
export type TerminalRequest = TerminalAsked & { id: string; quietUntil: number };

/** What became of a request. `seq` is the history event that decided it. */
export type TerminalOutcome = {
  id: string;
  status: "allowed" | "denied" | "answered" | "withdrawn";
  seq: number;
};

export type TerminalPlace = {
  agent: TerminalAgentName;
  folder: string;
  branch: string | null;
  machine: string;
};

/** A session in a person's own terminal. It has no run: its hooks report what the agent does. */
export type Terminal = TerminalPlace & {
  owner: Member;
  /** Its turn has ended, or none has begun. */
  idle: boolean;
  /** When `idle` last changed. */
  since: number;
  lastWords?: string;
  /** Those that are open, oldest first. The first has the card. */
  requests: TerminalRequest[];
  /** The latest ones, for their hooks to read. */
  outcomes: TerminalOutcome[];
};

/** The part of the state that each commit writes. It stays small however large the results are. */
export type Progress = {
  status: Status;
  /** The number of events in history. */
  seq: number;
  /** Absent where it has the default: see `titleOf`. */
  title?: string;
  issue?: Issue;
  /** Its prerequisites: the flow runs whose work it starts from. */
  after?: number[];
  /** Present until it begins. */
  backlog?: Backlog;
  /** It saves its work, and then runs a step that is marked `ready`. */
  readying?: true;
  /** Others may build on its work, as it was in this commit. Null where it has no branch. */
  ready?: { commit: string | null };
  /** The step that runs, waits, or ended last. */
  step: string;
  steps: StepMap<StepCount>;
  run: Run | null;
  wait: Wait | null;
  /** The step whose result is the flow run's last. */
  lastResult?: string;
  /** The line for the card, from the last step with a `summary`. */
  summary?: string;
  /** Where a fork takes its workspace from. */
  base?: string;
  forkedFrom?: { flowRunId: number; commit?: string };
  follows?: Follows;
  /** What it was started with. Every agent step gets them. */
  attachments?: Attachment[];
  /** Those of each step's last result. */
  screenshots?: (Attachment & { step: string })[];
  messages?: Message[];
  /** The idempotency keys of the last messages. */
  messageKeys?: string[];
  /** A flow run above it is paused, and has the card. */
  pausedAbove?: true;
  /** How the last wait ended, for those who come too late. */
  settled?: { wait: number; seq: number; by: string; action: ActionName | null } & Reply;
  /** The scopes of permissions that hold for the rest of the flow run. */
  allowed?: string[];
  /** What people decided about the hosts that the sandbox refused. */
  hosts?: HostDecisions;
  terminal?: Terminal;
  /** The id of the only member who may see it. */
  privateTo?: string;
};

export type State = Progress & { id: number; args: Record<string, Json>; outcomes: StepMap<StepOutcome> };

export function hasEnded({ status }: Pick<Progress, "status">): boolean {
  return status === "done" || status === "failed" || status === "stopped";
}

export const isPaused = ({ wait, pausedAbove }: Progress) => wait?.cause === "paused" || pausedAbove === true;

/** What it waits for outside, unless a person has paused it. */
export const waitingOf = (state: Progress) => (isPaused(state) ? undefined : state.run?.waiting);

/** Reads by step id, which may be a name such as `constructor` that every object inherits. */
export function own<Value>(record: Record<string, Value>, id: string): Value | undefined {
  return Object.hasOwn(record, id) ? record[id] : undefined;
}
