import { Refusal } from "../errors.ts";
import { stepOf } from "../flows/find-step.ts";
import { actionRules } from "./action-rules.ts";
import { checkAction, expectWait } from "./check-action.ts";
import type { Draft } from "./draft.ts";
import { type ActionInput, asAction, asInput, type Claim, type Take, type WaitTimedOut } from "./events.ts";
import { checkFiles, keepMessage } from "./messages.ts";
import { fail } from "./routes.ts";
import { hasEnded, type Reply, rulesIn, type Wait } from "./state.ts";
import { mayHaveAgent } from "./steps.ts";
import { whatHappened, whyClosed } from "./what-happened.ts";

/** Taking a proposal is the action that it names, with the Proposer's run on record. */
export function take(draft: Draft, { run_id: runId, key }: Take): void {
  const { wait } = draft.state;
  if (wait?.proposal?.run_id !== runId) {
    const why = wait
      ? `That proposal is no longer on the card. ${wait.proposal ? "Another proposal has replaced it." : whatHappened(draft.state)}`
      : whyClosed(draft.state, draft.state.settled?.wait);
    throw new Refusal("proposal_changed", why);
  }
  act(draft, asInput(wait.proposal.action, { wait_id: wait.id, run_id: runId, ...(key && { key }) }));
}

export function act(draft: Draft, input: ActionInput): void {
  if (input.type === "stop" && input.wait_id === undefined) {
    stopAnywhere(draft, input);
    return;
  }
  const wait = expectWait(draft.state, input.wait_id);
  if (input.unless_claimed && isOthers(draft, wait))
    throw new Refusal("conflict", `${wait.owner?.name} has claimed this card, so it was left as it is.`);
  checkAction(draft.flow, wait, asAction(input));
  checkFiles(draft.state, input);
  const budget = wait.detail?.type === "budget" ? wait.detail.key : undefined;
  const question = input.type === "answer" ? wait.question : undefined;
  const run = input.type === "go_to" && wait.cause === "paused" ? draft.state.run : null;
  draft.record(input, {
    left: run
      ? { role: run.role, step: run.step, begun: run.phase === "running" || !!run.resumes }
      : undefined,
    step: input.type === "go_to" ? input.step : wait.step,
    cause: wait.cause,
    budget,
    question,
    rules: input.type === "allow" && input.always ? rulesIn(wait.detail) : undefined,
  });
  const rule = actionRules[input.type];
  if (!rule.keepsWait) draft.closeWait(input.type, replyIn(input, wait));
  const { attachments } = input;
  // An agent's form has no place for a remark.
  const text = (input.type === "answer" && wait.inTurn && input.note?.trim()) || "";
  if ((text || attachments) && mayHaveAgent(draft.flow)) keepMessage(draft, { text, attachments });
  rule.apply(draft, input as never, wait, stepOf(draft.flow, wait.step));
}

function replyIn(input: ActionInput, { inTurn }: Wait): Reply | undefined {
  if (input.type === "deny") return { reason: input.reason };
  return input.type === "answer" && inTurn ? { answer: input.answer } : undefined;
}

function stopAnywhere(draft: Draft, input: ActionInput): void {
  if (hasEnded(draft.state)) {
    throw new Refusal("action_not_available", `There is nothing to stop. ${whatHappened(draft.state)}`);
  }
  draft.record(input, { step: draft.state.step });
  draft.closeWait("stop");
  draft.end("stopped");
}

const isOthers = ({ stamp: { actor } }: Draft, { owner }: Wait) =>
  owner !== undefined && !(actor.kind === "person" && actor.id === owner.id);

export function claim(draft: Draft, input: Claim): void {
  const wait = expectWait(draft.state, input.wait_id);
  const { owner } = wait;
  if (owner?.id === input.owner?.id) return;
  if (owner && !input.take_over && isOthers(draft, wait)) {
    throw new Refusal("conflict", `${owner.name} has claimed this card. Take it over if you mean to.`);
  }
  if (input.owner && draft.state.privateTo && input.owner.id !== draft.state.privateTo)
    throw new Refusal("invalid", `${input.owner.name} cannot see this session. Share it first.`);
  draft.record(input, { step: wait.step });
  draft.state.wait = { ...wait, owner: input.owner ?? undefined };
}

/** Dropped if a person has settled the wait meanwhile. */
export function timeOut(draft: Draft, input: WaitTimedOut): void {
  const { wait } = draft.state;
  if (wait?.id !== input.wait_id || wait.deadline === undefined) return;
  draft.record(input, { step: wait.step, cause: wait.cause });
  draft.closeWait(null);
  const error = `timed out (nobody answered within ${(wait.deadline - wait.since) / 1000}s)`;
  draft.keepOutcome(
    wait.step,
    draft.emit({ type: "step_ended", step: wait.step, result: null, error, note: null }),
  );
  fail(draft, stepOf(draft.flow, wait.step), error);
}
