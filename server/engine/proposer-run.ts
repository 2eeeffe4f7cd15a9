import { messageOf } from "../errors.ts";
import { checkAction } from "./check-action.ts";
import type { Draft } from "./draft.ts";
import type { RunEnded, RunInput } from "./events.ts";
import type { Wait } from "./state.ts";

/** Takes an input from the Proposer's run for the open wait. */
export function onProposerInput(draft: Draft, wait: Wait, input: RunInput): void {
  if (
    [
      "permission_asked",
      "question_asked",
      "budget_spent",
      "run_paused",
      "run_waits",
      "limit_reached",
      "ended",
    ].includes(input.type)
  )
    return;
  draft.record(input, { step: wait.step, role: "proposer" });
  if (input.type === "run_lost") draft.startProposer(wait);
  if (input.type !== "run_ended") return;
  const problem = problemWith(draft, wait, input);
  if (problem !== undefined || input.outcome !== "proposal") {
    draft.state.wait = { ...wait, proposer: undefined, proposalError: problem };
    return;
  }
  const { run_id, text } = input;
  // Only an admin can make a rule, and any member can take a proposal.
  const action = input.action.action === "allow" ? { ...input.action, always: undefined } : input.action;
  draft.state.wait = { ...wait, proposer: undefined, proposal: { run_id, text, action } };
  draft.emit(
    { type: "proposal", run_id, wait_id: wait.id, proposal: text, answer: null, runs: null, ...action },
    "Proposer",
  );
}

function problemWith({ flow }: Draft, wait: Wait, input: RunEnded): string | undefined {
  if (input.outcome === "failed") return input.error;
  if (input.outcome !== "proposal" || input.action.action === "propose")
    return "The Proposer named no action.";
  try {
    checkAction(flow, wait, input.action);
    return undefined;
  } catch (error) {
    return messageOf(error);
  }
}
