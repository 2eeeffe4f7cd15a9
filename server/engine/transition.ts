import { stepOf } from "../flows/find-step.ts";
import type { Flow } from "../flows/flow.ts";
import { oneLine } from "../text/shorten.ts";
import { act, claim, take, timeOut } from "./act.ts";
import { onBacklogInput } from "./backlog.ts";
import { Draft } from "./draft.ts";
import type { Effect, HistoryEvent, Input, Stamp, Started } from "./events.ts";
import { shareHosts } from "./failure.ts";
import { checkMessage, keepMessage, onMessageInput } from "./messages.ts";
import { onPauseInput, stayPaused } from "./pause.ts";
import { onProposerInput } from "./proposer-run.ts";
import { choose, runStep } from "./routes.ts";
import { changeBudgetCard, freeBudget, tryNow, wake } from "./standstill.ts";
import { isPaused, type State } from "./state.ts";
import { StepMap } from "./step-map.ts";
import { onRunInput } from "./step-run.ts";
import { beginSession, onTerminalInput, serveRequests, share } from "./terminal.ts";

const ABOUT_LENGTH = 200;

/** With no events, the input was dropped and the state is as it was. */
export type Transition = { state: State; events: HistoryEvent[]; effects: Effect[] };

/** The engine. It has no clock, database or process, and throws a Refusal for what a person may not do. */
export function transition(flow: Flow, state: State, input: Input, stamp: Stamp): Transition {
  const draft = new Draft(flow, state, stamp);
  switch (input.type) {
    case "set_up_started":
    case "set_up_ended":
    case "run_started":
    case "run_ended":
    case "run_paused":
    case "run_waits":
    case "run_lost":
    case "permission_asked":
    case "question_asked":
    case "permission_allowed":
    case "budget_spent":
    case "limit_reached":
    case "ready":
    case "ended":
    case "warning":
    case "progress":
      if (state.run?.id === input.run_id) onRunInput(draft, state.run, input);
      else if (state.wait?.proposer === input.run_id) onProposerInput(draft, state.wait, input);
      break;
    case "held":
    case "released":
    case "moved":
    case "edited":
    case "admitted":
    case "prerequisites_lost":
      onBacklogInput(draft, input);
      break;
    case "take":
      take(draft, input);
      break;
    case "budget_freed":
      freeBudget(draft, input);
      break;
    case "budget_changed":
      changeBudgetCard(draft, input);
      break;
    case "hosts_shared":
      shareHosts(draft, input);
      break;
    case "woken":
      wake(draft, input);
      break;
    case "try_now":
      tryNow(draft, input);
      break;
    case "wait_timed_out":
      timeOut(draft, input);
      break;
    case "message":
    case "message_withdrawn":
    case "messages_taken":
    case "messages_delivered":
    case "messages_returned":
      onMessageInput(draft, input);
      break;
    case "pause":
    case "pause_settled":
    case "parent_paused":
      onPauseInput(draft, input);
      break;
    case "claim":
      claim(draft, input);
      break;
    case "terminal_reported":
    case "terminal_asked":
    case "terminal_withdrew":
    case "terminal_closed":
      onTerminalInput(draft, input);
      break;
    case "shared":
    case "unshared":
      share(draft, input);
      break;
    default:
      act(draft, input);
  }
  if (isPaused(state)) stayPaused(draft, state);
  if (state.terminal) serveRequests(draft, state);
  return resultOf(draft);
}

/** A flow run's first transition, from no state. */
export function start(flow: Flow, input: Started, stamp: Stamp): Transition {
  const { args, approval, fork, follows, message } = input;
  const first = stepOf(flow, fork?.step ?? flow.steps[0]?.id ?? "");
  const empty: State = {
    status: "running",
    seq: 0,
    step: first.id,
    steps: new StepMap(flow),
    run: null,
    wait: null,
    args,
    id: input.flow_run_id ?? 0,
    outcomes: new StepMap(flow),
  };
  const draft = new Draft(flow, empty, stamp);
  draft.record(input);
  if (input.base) draft.state.base = input.base;
  if (input.title) draft.state.title = input.title;
  if (input.issue) draft.state.issue = input.issue;
  if (input.after?.length) draft.state.after = input.after;
  if (input.backlog) draft.state.backlog = { ...input.backlog, rank: empty.id };
  if (input.attachments) draft.state.attachments = input.attachments;
  if (message) checkMessage(message);
  if (message) keepMessage(draft, { ...message, followsUp: true });
  if (follows) draft.state.follows = { ...follows, about: message && oneLine(message.text, ABOUT_LENGTH) };
  else if (fork) draft.state.forkedFrom = { flowRunId: fork.flow_run_id, commit: fork.commit };
  for (const [step, { runs, ...outcome }] of Object.entries(fork?.steps ?? {})) {
    draft.count(step, { runs });
    draft.keepOutcome(step, draft.emit({ type: "step_ended", step, ...outcome }));
  }
  if (input.terminal) beginSession(draft, input.terminal);
  else if (approval) draft.openWait({ cause: "approval", ...approval });
  else if (input.backlog) draft.state.status = "backlog";
  // Its `if` may no longer hold, but a person has asked for this step.
  else if (follows?.run || follows?.child) runStep(draft, first, { continues: follows.run ?? follows.child });
  else choose(draft, first);
  return resultOf(draft);
}

function resultOf({ state, events, effects }: Draft): Transition {
  return { state, events, effects };
}
